about: A blocking request returns failed just after its session was cancelled.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &broken {<<: *running, status: failed, usage: null, error: {type: harness_error, code: harness_error, message: The harness exited.}}
  - &cancelSession {request: POST /v1/sessions/sess_1/cancel, response: {json: {id: sess_1, status: cancelling}}}
exchanges:
  - {request: POST /v1/responses, json: *ask, response: {at: 5200ms, json: *broken}}
  - {<<: *cancelSession, at: 5s}
findings:
  - {rule: cancel-wrong-status, severity: warning, cause: failed}
