about: A resumed stream begins mid-item with the next number, and its backlog comes at once.
define:
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &message {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: Hi there}]}
  - &answered {<<: *running, status: completed, usage: null, output: [*message]}
  - &word {type: response.output_text.delta, item_id: msg_1, output_index: 0, content_index: 0, delta: "word "}
  - &text {type: response.output_text.done, item_id: msg_1, output_index: 0, content_index: 0, text: Hi there}
  - &closed {event: {type: response.output_item.done, output_index: 0, item: *message}}
  - &finished {event: {type: response.completed, response: *answered}}
exchanges:
  - request: GET /v1/responses/resp_1?stream=true
    headers: {Last-Event-ID: "4"}
    response:
      at: 3s
      stream: [{event: {<<: *word, sequence_number: 5}, id: "5"}, {event: *text, after: 0s}, {<<: *closed, after: 0s}, {<<: *finished, after: 0s}]
passes: [stream-resume, stream-sequence, stream-terminal]
unverified: [stream-buffered, stream-item-order, stream-text-mismatch]
