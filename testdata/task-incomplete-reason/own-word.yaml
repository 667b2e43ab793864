about: A server may give a reason of its own.
version: 2026-10-19
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: POST /v1/responses
    json: *ask
    response: {json: {<<: *done, status: incomplete, incomplete_details: {reason: acme_credits}}}
passes: [task-incomplete-reason]
