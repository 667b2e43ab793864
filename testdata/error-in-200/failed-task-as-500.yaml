about: A task that ran and failed comes with status 500.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &broken {<<: *running, status: failed, usage: null, error: {type: harness_error, code: harness_error, message: The harness exited.}}
exchanges:
  - request: POST /v1/responses
    json: *ask
    response:
      status: 500
      json: *broken
findings:
  - {rule: error-in-200, severity: violation, cause: failed-task-as-error}
