about: The official suite accepts 409, though the prose does not.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &finish {request: POST /v1/responses, json: *ask, response: {json: *done}}
exchanges:
  - *finish
  - request: POST /v1/responses/resp_1/cancel
    response: {status: 409, json: {error: {type: invalid_request_error, code: acme_finished, message: Already finished.}}}
findings:
  - {rule: cancel-idempotent, severity: warning, cause: refused}
