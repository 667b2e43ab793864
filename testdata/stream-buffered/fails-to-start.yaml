about: A sandbox takes five seconds not to start, and the whole task is its failure.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &broken {<<: *running, status: failed, usage: null, error: {type: harness_error, code: harness_error, message: Killed.}}
  - &created {event: {type: response.created, response: *running}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      at: 5s
      stream:
        - {<<: *created, after: 0s}
        - {event: {type: error, code: harness_error, message: The sandbox did not start.}, after: 1ms}
        - {event: {type: response.failed, response: *broken}, after: 1ms}
unverified: [stream-buffered]
