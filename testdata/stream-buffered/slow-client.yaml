about: Bytes pile up while the client stalls, and then come in full buffers.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &message {type: message, id: msg_1, role: assistant, content: []}
  - &answered {<<: *running, status: completed, usage: null, output: [*message]}
  - &created {event: {type: response.created, response: *running}}
  - &added {event: {type: response.output_item.added, output_index: 0, item: {type: message, id: msg_1, role: assistant, content: []}}}
  - &word {type: response.output_text.delta, item_id: msg_1, output_index: 0, content_index: 0, delta: "word "}
  - &closed {event: {type: response.output_item.done, output_index: 0, item: *message}}
  - &finished {event: {type: response.completed, response: *answered}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      stream:
        - {<<: *created, blocked: 3s}
        - {<<: *added, after: 0s}
        - {event: *word, after: 0s, repeat: 40, every: 0s}
        - {event: *word, after: 0s, blocked: 3s}
        - {<<: *closed, after: 0s}
        - {<<: *finished, after: 0s}
passes: [stream-buffered]
