about: "A gateway writes its keep-alive between two reads of one data line."
define:
  - &streaming {input: Explain the failing test, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], usage: null, metadata: {session_id: sess_1, harness_id: chrn_1}}
  - &message {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: "ok ok "}]}
  - &finished {<<: *running, status: completed, output: [*message]}
  - &opening
    - event: {type: response.created, response: *running}
    - event: {type: response.output_item.added, output_index: 0, item: {<<: *message, content: []}}
  - &delta {type: response.output_text.delta, item_id: msg_1, output_index: 0, content_index: 0, delta: "ok "}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      stream:
        - *opening
        - {event: *delta, after: 600ms}
        - {text: 'data: {"type":"response.output_text.delta","sequence_number":3,"item_id":"msg_1","output_index":0,"content_index":0,"delta":"o'}
        - {comment: keep-alive, after: 2ms}
        - {text: "k \"}\n\n", after: 2ms}
        - event: {type: response.output_item.done, sequence_number: 4, output_index: 0, item: *message}
        - event: {type: response.completed, response: *finished}
findings:
  - {rule: stream-event-shape, severity: violation, cause: not-json, blame: upstream}
