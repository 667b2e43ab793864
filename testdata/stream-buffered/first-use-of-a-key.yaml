about: A key alone is no exemption.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &message {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: Hi there}]}
  - &answered {<<: *running, status: completed, usage: null, output: [*message]}
  - &created {event: {type: response.created, response: *running}}
  - &working {event: {type: response.in_progress}}
  - &finished {event: {type: response.completed, response: *answered}}
exchanges:
  - request: POST /v1/responses
    headers: {Idempotency-Key: k1}
    json: *streaming
    response:
      at: 6s
      headers: {Date: "Fri, 01 Jan 2027 00:00:06 GMT"}
      stream: [*created, {<<: *working, after: 0s}, {<<: *finished, after: 0s}]
findings:
  - {rule: stream-buffered, severity: violation, cause: whole-body}
