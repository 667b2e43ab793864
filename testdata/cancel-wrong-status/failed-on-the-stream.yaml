about: The killed harness is reported as a failure. It may have failed by itself, so this is a warning.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &broken {<<: *running, status: failed, usage: null, error: {type: harness_error, code: harness_error, message: The harness exited.}}
  - &created {event: {type: response.created, response: *running}}
  - &failed {event: {type: response.failed, response: *broken}}
  - &cancel {request: POST /v1/responses/resp_1/cancel, response: {json: *running}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created, {<<: *failed, at: 2200ms}]}
  - {<<: *cancel, at: 2s}
findings:
  - {rule: cancel-wrong-status, severity: warning, cause: failed}
passes: [cancel-not-terminal]
