about: After a prompt response.created, an agent sends a batch every 3 s.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], usage: null, metadata: {session_id: sess_1}}
  - &created {type: response.created, response: *running}
  - &progress {type: response.in_progress, response: *running}
  - &completed {type: response.completed, response: {<<: *running, status: completed}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      stream:
        - {event: *created, at: 20ms}
        - {event: *progress, at: 3s, repeat: 6, every: 0s}
        - {event: *progress, at: 6s, repeat: 6, every: 0s}
        - {event: *progress, at: 9s, repeat: 6, every: 0s}
        - {event: *progress, at: 12s, repeat: 6, every: 0s}
        - {event: *completed, after: 0s}
passes: [stream-buffered]
