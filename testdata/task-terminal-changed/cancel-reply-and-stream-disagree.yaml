about: The cancel says cancelled, and the stream ends as completed.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &stopped {<<: *running, status: cancelled, usage: null}
  - &created {event: {type: response.created, response: *running}}
  - &completed {event: {type: response.completed, response: *done}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created, {<<: *completed, at: 3s}]}
  - {request: POST /v1/responses/resp_1/cancel, at: 2s, response: {json: *stopped}}
findings:
  - {rule: task-terminal-changed, severity: violation, cause: status-changed}
