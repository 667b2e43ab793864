# Model-labelled, from the report https://github.com/infiniflow/ragflow/issues/15840
about: "A Go server has a WriteTimeout of 120 s, so its first write after that time fails and closes the connection."
define:
  - &streaming {input: Explain the failing test, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], usage: null, metadata: {session_id: sess_1, harness_id: chrn_1}}
  - &message {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: "ok ok "}]}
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
        - {event: *delta, after: 900ms, repeat: 133, every: 900ms}
      end: reset
      end_at: 120.7s
findings:
  - {rule: stream-terminal, severity: violation, cause: total-deadline, blame: upstream}
