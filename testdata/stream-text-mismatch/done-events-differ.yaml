about: The done event of an item, or of a part, disagrees with that of its text.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], usage: null, metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed}
  - &created {event: {type: response.created, response: *running}}
  - &message {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: one two three}]}
  - &added {event: {type: response.output_item.added, output_index: 0, item: {<<: *message, content: []}}}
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
        - event: {type: response.output_text.done, item_id: msg_1, content_index: 0, text: "one"}
        - [*item_done, *completed]
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8081
    response:
      stream:
        - *created
        - *added
        - event: {type: response.output_text.done, item_id: msg_1, content_index: 0, text: "one two three"}
        - event: {type: response.content_part.done, item_id: msg_1, part: {type: output_text, text: one}}
        - [*item_done, *completed]
findings:
  - {rule: stream-text-mismatch, severity: warning, cause: done-differs, count: 2}
