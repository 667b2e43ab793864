about: Event, id and retry lines, comments, empty data and a trailing [DONE] are all legal.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &created {event: {type: response.created, response: *running}}
  - &completed {event: {type: response.completed, response: *done}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      stream:
        - text: "retry: 3000\n\n"
        - {<<: *created, name: response.created, id: "resp_1:0"}
        - comment: keep-alive
        - text: "event: ping\ndata:\n\n"
        - {<<: *completed, name: response.completed, id: 1798761600000-1}
        - text: "data: [DONE]\n\n"
passes: [stream-event-shape, stream-sequence, stream-first-event, stream-terminal]
