# Model-labelled, from the report https://github.com/mnfst/llm-gateway/issues/2072
about: "A gateway forwards the request again, and appends the second attempt to the stream of the first."
define:
  - &streaming {input: Explain the failing test, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], usage: null, metadata: {session_id: sess_1, harness_id: chrn_1}}
  - &message {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: "ok ok "}]}
  - &finished {<<: *running, status: completed, output: [*message]}
  - &opening
    - event: {type: response.created, response: *running}
    - event: {type: response.output_item.added, output_index: 0, item: {<<: *message, content: []}}
  - &delta {type: response.output_text.delta, item_id: msg_1, output_index: 0, content_index: 0, delta: "ok "}
  - &closing
    - event: {type: response.output_item.done, output_index: 0, item: *message}
    - event: {type: response.completed, response: *finished}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      stream:
        - *opening
        - {event: *delta, repeat: 2, every: 400ms}
        - *closing
        - event: {type: response.created, sequence_number: 0, response: *running}
        - event: {type: response.output_item.added, output_index: 0, item: {<<: *message, content: []}}
        - {event: *delta, repeat: 2, every: 400ms}
        - *closing
findings:
  - {rule: stream-terminal, severity: violation, cause: after-terminal, blame: server}
  - {rule: stream-sequence, severity: violation, cause: repeat, blame: server}
