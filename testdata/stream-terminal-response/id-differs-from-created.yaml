# Model-labelled, from the report https://github.com/duolahypercho/codex-router/issues/814
about: "The provider gives the Response a new id in the terminal event."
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
        - {event: *delta, repeat: 2, every: 400ms}
        - event: {type: response.output_item.done, output_index: 0, item: *message}
        - event: {type: response.completed, response: {<<: *finished, id: resp_2}}
findings:
  - {rule: stream-terminal-response, severity: violation, cause: id-changed, blame: server}
