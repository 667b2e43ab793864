about: The client put its token in the prompt, and reads it back later.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
exchanges:
  - {request: POST /v1/responses, json: {<<: *ask, input: Use fixture-token-0123456789}, response: {json: *done}}
  - request: GET /v1/responses/resp_1/input_items
    response: {json: {object: list, data: [{role: user, content: Use fixture-token-0123456789}]}}
findings:
  - {rule: auth-credential-echo, severity: warning, cause: sent-by-client, blame: client}
