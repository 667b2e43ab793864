about: The stored output has lost a tool call.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &message {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: Hi there}]}
  - &done {<<: *running, status: completed, usage: null}
  - &answered {<<: *running, status: completed, usage: null, output: [*message]}
  - &created {event: {type: response.created, response: *running}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      stream: [*created, {event: {type: response.completed, response: {<<: *done, output: [{type: function_call, name: ls}, *message]}}}]
  - {request: GET /v1/responses/resp_1, response: {json: *answered}}
findings:
  - {rule: stream-parity, severity: warning, cause: calls-differ}
