about: Under a version later than any known, a check of fields only warns.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &broken {<<: *running, status: failed, usage: null, error: {type: harness_error, code: harness_error, message: The harness exited.}}
  - &created {event: {type: response.created, response: *running}}
  - &failed {event: {type: response.failed, response: *broken}}
version: 2031-01-01
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created, {event: {type: error}}, *failed]}
findings:
  - {rule: stream-event-shape, severity: warning, cause: missing-field}
