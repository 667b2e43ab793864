about: A gateway gives every item the same id; their positions tell them apart.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &message {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: Hi there}]}
  - &done {<<: *running, status: completed, usage: null}
  - &created {event: {type: response.created, response: *running}}
  - &added {event: {type: response.output_item.added, output_index: 0, item: {type: message, id: msg_1, role: assistant, content: []}}}
  - &word {type: response.output_text.delta, item_id: msg_1, output_index: 0, content_index: 0, delta: Hi there}
  - &closed {event: {type: response.output_item.done, output_index: 0, item: *message}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      stream:
        - [*created, *added, *closed]
        - event: {type: response.output_item.added, output_index: 1, item: {type: message, id: msg_1}}
        - event: {<<: *word, output_index: 1}
        - event: {type: response.output_item.done, output_index: 1, item: *message}
        - event: {type: response.completed, response: {<<: *done, output: [*message, *message]}}
passes: [stream-item-order]
