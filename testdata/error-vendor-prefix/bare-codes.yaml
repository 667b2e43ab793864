about: Undefined codes have no prefix, in an envelope and in a failed task.
define:
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &broken {<<: *running, status: failed, usage: null, error: {type: harness_error, code: harness_error, message: The harness exited.}}
exchanges:
  - request: GET /v1/models
    response:
      status: 500
      json: {error: {type: server_error, code: internal_error, message: Something broke.}}
  - request: GET /v1/responses/resp_1
    response:
      json: {<<: *broken, error: {type: harness_error, code: turn_failed, message: The turn failed.}}
findings:
  - {rule: error-vendor-prefix, severity: warning, cause: unprefixed, count: 2}
