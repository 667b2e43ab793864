about: Even response.created is late, and whole events then come in batches.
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
      at: 3s
      stream:
        - {<<: *created, at: 0s}
        - {<<: *added, after: 0s}
        - {event: *word, after: 0s, repeat: 12, every: 0s}
        - {event: *word, after: 3s, repeat: 14, every: 0s}
        - {event: *word, after: 3s, repeat: 9, every: 0s}
        - {<<: *closed, after: 0s}
        - {<<: *finished, after: 0s}
findings:
  - {rule: stream-buffered, severity: violation, cause: late-bursts, blame: upstream}
