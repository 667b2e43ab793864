about: After a cancel by session the task reads cancelled, while its stream runs on for 20 s and completes.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &stopped {<<: *running, status: cancelled, usage: null}
  - &created {event: {type: response.created, response: *running}}
  - &working {event: {type: response.in_progress}}
  - &completed {event: {type: response.completed, response: *done}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created, {<<: *working, repeat: 11, every: 2s}, *completed]}
  - {request: POST /v1/sessions/sess_1/cancel, at: 1s, response: {json: {id: sess_1, status: cancelled}}}
  - {request: GET /v1/responses/resp_1, at: 2s, response: {json: *stopped}}
  - {request: GET /v1/responses/resp_1, at: 30s, response: {json: *done}}
findings:
  - {rule: cancel-not-terminal, severity: violation, cause: ran-to-the-end, count: 1}
unverified: [task-terminal-changed]
