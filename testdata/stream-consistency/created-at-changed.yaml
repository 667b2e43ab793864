about: The terminal event has a later created_at.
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
        - event: {type: response.completed, response: {<<: *done, created_at: 1798761601, output: [*item0]}}
findings:
  - {rule: stream-consistency, severity: warning, cause: response-changed, count: 1}
