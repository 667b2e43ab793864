about: Minutes without an event are fine with comments, whatever they say.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &created {event: {type: response.created, response: *running}}
  - &completed {event: {type: response.completed, response: *done}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created, {text: ":\n", after: 34s}, {comment: ping $n, repeat: 10, every: 30s}, *completed]}
passes: [stream-keepalive, stream-buffered]
