about: A second terminal event contradicts the first, which is not also a changed status.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &broken {<<: *running, status: failed, usage: null, error: {type: harness_error, code: harness_error, message: The harness exited.}}
  - &created {event: {type: response.created, response: *running}}
  - &completed {event: {type: response.completed, response: *done}}
  - &failed {event: {type: response.failed, response: *broken}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created, *failed, *completed]}
findings:
  - {rule: stream-terminal, severity: violation, cause: second-terminal}
