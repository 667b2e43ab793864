about: An event comes twice.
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
    response:
      stream: [*created, *working, {event: {type: response.in_progress, sequence_number: 1}}, *completed]
findings:
  - {rule: stream-sequence, severity: violation, cause: repeat}
