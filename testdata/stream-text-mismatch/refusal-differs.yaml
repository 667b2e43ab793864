about: The deltas of a refusal differ from its done event, or from the done event of its item.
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
        - event: {type: response.output_item.added, output_index: 0, item: &item0 {type: message, id: msg_1, role: assistant, content: [{type: refusal, refusal: I cannot}]}}
        - event: {output_index: 0, type: response.refusal.delta, item_id: msg_1, delta: "I can"}
        - event: {output_index: 0, type: response.refusal.done, item_id: msg_1, refusal: I cannot}
        - event: {type: response.output_item.done, output_index: 0, item: *item0}
        - event: {type: response.completed, response: {<<: *done, output: [*item0]}}
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8081
    response:
      stream:
        - event: {type: response.created, response: *running}
        - event: {type: response.output_item.added, output_index: 0, item: &item1 {type: message, id: msg_1, role: assistant, content: [{type: refusal, refusal: I cannot}]}}
        - event: {output_index: 0, type: response.refusal.delta, item_id: msg_1, delta: "I can"}
        - event: {type: response.output_item.done, output_index: 0, item: *item1}
        - event: {type: response.completed, response: {<<: *done, output: [*item1]}}
findings:
  - {rule: stream-text-mismatch, severity: warning, cause: deltas-differ, count: 2}
