about: A slow client reads events from before the cancel long after it.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &stopped {<<: *running, status: cancelled, usage: null}
  - &created {event: {type: response.created, response: *running}}
  - &working {event: {type: response.in_progress}}
  - &cancelled {event: {type: response.failed, response: *stopped}}
  - &cancel {request: POST /v1/responses/resp_1/cancel, response: {json: *running}}
settings: {cancel_grace: 1s}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [{<<: *created, blocked: 5s}, {<<: *working, after: 0s, repeat: 3, every: 0s}, *cancelled]}
  - {<<: *cancel, at: 500ms}
passes: [cancel-not-terminal]
