about: The stored task stays cancelled, while its stream runs on past the grace period and completes.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &stopped {<<: *running, status: cancelled, usage: null}
  - &created {event: {type: response.created, response: *running}}
  - &working {event: {type: response.in_progress}}
  - &completed {event: {type: response.completed, response: *done}}
  - &confirm {request: POST /v1/responses/resp_1/cancel, response: {json: *stopped}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created, {<<: *working, repeat: 12, every: 10s}, *completed]}
  - {<<: *confirm, at: 2s}
  - {request: GET /v1/responses/resp_1, at: 130s, response: {json: *stopped}}
findings:
  - {rule: cancel-not-terminal, severity: violation, cause: still-running, count: 1}
unverified: [task-terminal-changed]
