about: The default harness was reported, and another starts a new session in silence.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
  - &follow {<<: *ask, input: Go on, previous_response_id: resp_1}
  - &second {<<: *done, id: resp_2, previous_response_id: resp_1}
exchanges:
  - request: POST /v1/responses
    json: {input: Hello}
    response: {json: {<<: *done, metadata: {session_id: s1, harness_id: chrn_1}}}
  - request: POST /v1/responses
    json: {<<: *follow, metadata: {harness_id: chrn_2}}
    response: {json: {<<: *second, metadata: {session_id: s2}}}
findings:
  - {rule: session-harness-mismatch, severity: violation, cause: accepted}
