about: Items interleave and finish out of order, and one is known by position alone.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &message {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: Hi there}]}
  - &done {<<: *running, status: completed, usage: null}
  - &created {event: {type: response.created, response: *running}}
  - &added {event: {type: response.output_item.added, output_index: 0, item: {type: message, id: msg_1, role: assistant, content: []}}}
  - &word {type: response.output_text.delta, item_id: msg_1, output_index: 0, content_index: 0, delta: "word "}
  - &text {type: response.output_text.done, item_id: msg_1, output_index: 0, content_index: 0, text: Hi there}
  - &closed {event: {type: response.output_item.done, output_index: 0, item: *message}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      stream:
        - [*created, *added]
        - event: {type: response.output_item.added, output_index: 1, item: &call {type: function_call, call_id: c1, name: ls, arguments: "{}"}}
        - event: {<<: *word, delta: "Hi "}
        - event: {type: response.function_call_arguments.delta, output_index: 1, delta: "{}"}
        - event: {<<: *word, delta: there, output_index: $omit}
        - event: {type: response.function_call_arguments.done, output_index: 1, arguments: "{}"}
        - event: {type: response.output_item.done, output_index: 1, item: *call}
        - event: *text
        - *closed
        - event: {type: response.completed, response: {<<: *done, output: [*message, *call]}}
passes: [stream-item-order, stream-text-mismatch]
