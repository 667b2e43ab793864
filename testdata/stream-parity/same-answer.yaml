about: The stored answer is cut into other parts under other ids. Another run of the same prompt is never compared.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &message {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: Hi there}]}
  - &done {<<: *running, status: completed, usage: null}
  - &answered {<<: *running, status: completed, usage: null, output: [*message]}
  - &created {event: {type: response.created, response: *running}}
  - &finished {event: {type: response.completed, response: *answered}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created, *finished]}
  - request: GET /v1/responses/resp_1
    response: {json: {<<: *done, output: [{<<: *message, id: msg_9, content: [{type: output_text, text: "Hi "}, {type: output_text, text: there}]}]}}
  - {request: POST /v1/responses, json: *ask, response: {json: {<<: *done, id: resp_2, metadata: {session_id: sess_2}}}}
passes: [stream-parity]
