about: Deltas and a done come for an item that was never added.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &message {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: Hi there}]}
  - &answered {<<: *running, status: completed, usage: null, output: [*message]}
  - &created {event: {type: response.created, response: *running}}
  - &word {type: response.output_text.delta, item_id: msg_1, output_index: 0, content_index: 0, delta: Hi there}
  - &closed {event: {type: response.output_item.done, output_index: 0, item: *message}}
  - &finished {event: {type: response.completed, response: *answered}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created, {event: *word}, *closed, *finished]}
findings:
  - {rule: stream-item-order, severity: violation, cause: not-added}
