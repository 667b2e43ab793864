about: The task ignores the cancel and fails much later by itself, which is not also a wrong status.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &broken {<<: *running, status: failed, usage: null, error: {type: harness_error, code: harness_error, message: The harness exited.}}
  - &created {event: {type: response.created, response: *running}}
  - &working {event: {type: response.in_progress}}
  - &failed {event: {type: response.failed, response: *broken}}
  - &cancel {request: POST /v1/responses/resp_1/cancel, response: {json: *running}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created, {<<: *working, repeat: 12, every: 10s}, *failed]}
  - {<<: *cancel, at: 2s}
findings:
  - {rule: cancel-not-terminal, severity: violation, cause: still-running}
