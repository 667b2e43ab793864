about: A follow-up runs on another harness.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
  - &second {<<: *done, id: resp_2, previous_response_id: resp_1}
exchanges:
  - request: POST /v1/responses
    json: *ask
    response: {json: *done}
  - request: POST /v1/responses
    json: {input: Go on, previous_response_id: resp_1}
    response: {json: {<<: *second, metadata: {session_id: s1, harness_id: chrn_2}}}
findings:
  - {rule: session-continuity, severity: violation, cause: other-harness}
