about: response.failed is the event of a cancelled task, even when the cancel took another path.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &stopped {<<: *running, status: cancelled, usage: null}
  - &created {event: {type: response.created, response: *running}}
  - &cancelled {event: {type: response.failed, response: *stopped}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created, *cancelled]}
passes: [stream-terminal-response, stream-terminal]
