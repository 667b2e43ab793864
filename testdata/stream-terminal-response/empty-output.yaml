about: The terminal event leaves out what was streamed. That the stored Response has it is no second fault.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &message {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: Hi there}]}
  - &done {<<: *running, status: completed, usage: null}
  - &answered {<<: *running, status: completed, usage: null, output: [*message]}
  - &created {event: {type: response.created, response: *running}}
  - &added {event: {type: response.output_item.added, output_index: 0, item: {type: message, id: msg_1, role: assistant, content: []}}}
  - &closed {event: {type: response.output_item.done, output_index: 0, item: *message}}
  - &completed {event: {type: response.completed, response: *done}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created, *added, *closed, *completed]}
  - {request: GET /v1/responses/resp_1, response: {json: *answered}}
findings:
  - {rule: stream-terminal-response, severity: violation, cause: no-output}
