about: Only the reply is timed, not the task.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &stopped {<<: *running, status: cancelled, usage: null}
  - &created {event: {type: response.created, response: *running}}
  - &cancelled {event: {type: response.failed, response: *stopped}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created, {<<: *cancelled, at: 20s}]}
  - {request: POST /v1/responses/resp_1/cancel, at: 2s, response: {at: 900ms, json: *running}}
passes: [cancel-slow, cancel-not-terminal]
