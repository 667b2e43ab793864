about: A gateway starts with a delta, never adds the item and ends with [DONE].
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &message {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: Hi there}]}
  - &answered {<<: *running, status: completed, usage: null, output: [*message]}
  - &word {type: response.output_text.delta, item_id: msg_1, output_index: 0, content_index: 0, delta: "word "}
  - &finished {event: {type: response.completed, response: *answered}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [{event: *word, repeat: 2}, *finished, {text: "data: [DONE]\n\n"}]}
findings:
  - {rule: stream-first-event, severity: violation, cause: not-created}
  - {rule: stream-item-order, severity: violation, cause: not-added}
