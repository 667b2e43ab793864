about: The terminal event has a streamed item twice, with the same id or a new one.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], usage: null, metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8080
    response:
      stream:
        - event: {type: response.created, response: *running}
        - event: {type: response.output_item.added, output_index: 0, item: &item0 {type: reasoning, id: rs_1, summary: [{type: summary_text, text: one two}]}}
        - event: {type: response.output_item.done, output_index: 0, item: *item0}
        - event: {type: response.completed, response: {<<: *done, output: [*item0, *item0]}}
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8081
    response:
      stream:
        - event: {type: response.created, response: *running}
        - event: {type: response.output_item.added, output_index: 0, item: &item1 {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: one, annotations: []}]}}
        - event: {type: response.output_item.done, output_index: 0, item: *item1}
        - event: {type: response.completed, response: {<<: *done, output: [*item1, {<<: *item1, id: msg_2}]}}
findings:
  - {rule: stream-terminal-response, severity: warning, cause: item-duplicated, count: 2}
