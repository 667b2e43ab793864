about: 8 KiB at a time from a slow model. The long silences are the buffer's, once that is known.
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
      headers: {Apim-Request-Id: a1}
      blocks: 8192
      stream:
        - [*created, *added]
        - {event: *word, repeat: 170, every: 200ms}
        - {comment: keep-alive, repeat: 4, every: 15s}
        - [*closed, *finished]
findings:
  - {rule: stream-buffered, severity: violation, cause: fixed-blocks, blame: intermediary}
