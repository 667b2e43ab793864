about: The first event is late, and the rest flows, so no buffer explains the silence.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &created {event: {type: response.created, response: *running}}
  - &working {event: {type: response.in_progress}}
  - &completed {event: {type: response.completed, response: *done}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [{<<: *created, at: 40s}, {<<: *working, repeat: 8, every: 1s}, *completed]}
findings:
  - {rule: stream-keepalive, severity: warning, cause: silence}
passes: [stream-buffered]
