about: A block takes longer than the limit to fill, so the silence is the buffer's.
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
    response: {blocks: 1024, stream: [*created, {<<: *working, repeat: 70, every: 3s}, *completed]}
findings:
  - {rule: stream-buffered, severity: violation, cause: fixed-blocks}
unverified: [stream-keepalive]
