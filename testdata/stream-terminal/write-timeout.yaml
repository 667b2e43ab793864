about: The client stops reading for 5 s, and the server's write timeout closes the connection.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &created {event: {type: response.created, response: *running}}
  - &added {event: {type: response.output_item.added, output_index: 0, item: {type: message, id: msg_1, role: assistant, content: []}}}
  - &word {type: response.output_text.delta, item_id: msg_1, output_index: 0, content_index: 0, delta: "word "}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      stream: [*created, *added, {event: *word, after: 1ms, blocked: 5s}, {event: *word, after: 1ms, repeat: 20, every: 1ms}]
      end: reset
unverified: [stream-terminal]
