about: A read sent after the stream ended finds the task running.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &created {event: {type: response.created, response: *running}}
  - &completed {event: {type: response.completed, response: *done}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created, *completed]}
  - {request: GET /v1/responses/resp_1, response: {json: *running}}
findings:
  - {rule: task-terminal-changed, severity: violation, cause: status-changed}
