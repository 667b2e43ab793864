about: The error's own code says that the cancel stopped it.
define:
  - &background {input: Hello, background: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &broken {<<: *running, status: failed, usage: null, error: {type: harness_error, code: harness_error, message: The harness exited.}}
  - &start {request: POST /v1/responses, json: *background, response: {json: *running}}
  - &cancelSession {request: POST /v1/sessions/sess_1/cancel, response: {json: {id: sess_1, status: cancelling}}}
exchanges:
  - [*start, *cancelSession]
  - request: GET /v1/responses/resp_1
    response: {json: {<<: *broken, error: {type: harness_error, code: cancelled, message: Stopped.}}}
findings:
  - {rule: cancel-wrong-status, severity: violation, cause: failed}
