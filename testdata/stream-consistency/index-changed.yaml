about: A delta has the id of an item and another output_index.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], usage: null, metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed}
  - &created {event: {type: response.created, response: *running}}
  - &message {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: one two three}]}
  - &added {event: {type: response.output_item.added, output_index: 0, item: {<<: *message, content: []}}}
  - &delta {type: response.output_text.delta, item_id: msg_1, output_index: 0}
  - &item_done {event: {type: response.output_item.done, output_index: 0, item: *message}}
  - &completed {event: {type: response.completed, response: {<<: *done, output: [*message]}}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8080
    response:
      stream:
        - *created
        - *added
        - event: {<<: *delta, output_index: 1, delta: one two three}
        - [*item_done, *completed]
findings:
  - {rule: stream-consistency, severity: warning, cause: index-changed, count: 1}
