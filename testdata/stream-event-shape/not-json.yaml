about: One message is not JSON. The number that it may have had is not missed.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &created {event: {type: response.created, response: *running}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      stream: [*created, {text: "data: upstream hiccup\n\n"}, {event: {type: response.completed, sequence_number: 2, response: *done}}]
findings:
  - {rule: stream-event-shape, severity: violation, cause: not-json}
