about: Each part of a message adds up by itself, however its characters are escaped.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &message {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: Hi there}, {type: output_text, text: café}]}
  - &answered {<<: *running, status: completed, usage: null, output: [*message]}
  - &created {event: {type: response.created, response: *running}}
  - &added {event: {type: response.output_item.added, output_index: 0, item: {type: message, id: msg_1, role: assistant, content: []}}}
  - &word {type: response.output_text.delta, item_id: msg_1, output_index: 0, content_index: 0, delta: "word "}
  - &text {type: response.output_text.done, item_id: msg_1, output_index: 0, content_index: 0, text: Hi there}
  - &closed {event: {type: response.output_item.done, output_index: 0, item: *message}}
  - &finished {event: {type: response.completed, response: *answered}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      stream:
        - [*created, *added]
        - event: {<<: *word, delta: Hi there}
        - text: "data: {\"type\": \"response.output_text.delta\", \"sequence_number\": 3, \"item_id\": \"msg_1\", \"content_index\": 1, \"delta\": \"caf\\u00e9\"}\n\n"
        - event: {<<: *text, sequence_number: 4}
        - event: {<<: *text, content_index: 1, text: café}
        - [*closed, *finished]
passes: [stream-text-mismatch]
