about: response.created gets through, and then three keep-alives arrive together with the end.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &message {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: Hi there}]}
  - &answered {<<: *running, status: completed, usage: null, output: [*message]}
  - &created {event: {type: response.created, response: *running}}
  - &finished {event: {type: response.completed, response: *answered}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      stream:
        - *created
        - {comment: keep-alive, after: 31s, repeat: 3, every: 0s}
        - {<<: *finished, after: 0s}
findings:
  - {rule: stream-buffered, severity: violation, cause: late-bursts, blame: upstream}
