# Model-labelled, from the report https://github.com/nstfkc/gemi/pull/483
about: "Bun closes the stream after 12 s without a byte, before the first keep-alive is due at 25 s."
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
        - {event: *delta, repeat: 2, every: 400ms}
      end: reset
      end_after: 12s
findings:
  - {rule: stream-terminal, severity: violation, cause: idle-timeout, blame: upstream}
