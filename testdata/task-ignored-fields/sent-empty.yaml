about: An empty or null field may be listed or not.
version: 2026-10-19
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: POST /v1/responses
    json: {<<: *ask, tools: [], include: null}
    response: {json: {<<: *done, metadata: {session_id: s1, ignored_fields: [include]}}}
findings: []
