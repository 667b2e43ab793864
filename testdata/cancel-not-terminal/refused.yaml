about: The cancel of a running task is refused.
define:
  - &background {input: Hello, background: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &start {request: POST /v1/responses, json: *background, response: {json: *running}}
exchanges:
  - *start
  - request: POST /v1/responses/resp_1/cancel
    response: {status: 500, json: {error: {type: server_error, code: acme_no_worker, message: Could not cancel.}}}
  - {request: GET /v1/responses/resp_1, after: 3s, response: {json: *running}}
findings:
  - {rule: cancel-not-terminal, severity: violation, cause: refused}
