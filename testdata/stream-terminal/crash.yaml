about: The server dies while text is flowing, at no round moment.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &created {event: {type: response.created, response: *running}}
  - &added {event: {type: response.output_item.added, output_index: 0, item: {type: message, id: msg_1, role: assistant, content: []}}}
  - &word {type: response.output_text.delta, item_id: msg_1, output_index: 0, content_index: 0, delta: "word "}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {headers: {Via: 1.1 Caddy}, stream: [*created, *added, {event: *word, repeat: 20, every: 120ms}], end: reset, end_at: 2500ms}
findings:
  - {rule: stream-terminal, severity: violation, cause: reset, blame: upstream}
