about: The effect is seen before the cancel is answered.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &stopped {<<: *running, status: cancelled, usage: null}
  - &created {event: {type: response.created, response: *running}}
  - &cancelled {event: {type: response.failed, response: *stopped}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created, {<<: *cancelled, at: 2100ms}]}
  - {request: POST /v1/responses/resp_1/cancel, at: 2s, response: {at: 400ms, json: *stopped}}
passes: [cancel-not-terminal, cancel-wrong-status, cancel-slow, task-terminal-changed]
