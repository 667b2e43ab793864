about: Keep-alives come on time, so the server itself keeps its events to the end. The compressor is not the cause.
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
    json: *streaming
    response:
      headers: {Server: nginx/1.22.1}
      coding: gzip
      stream:
        - {comment: keep-alive, repeat: 3, every: 5s}
        - {<<: *created, after: 2s}
        - {<<: *working, after: 0s}
        - {<<: *finished, after: 0s}
findings:
  - {rule: stream-buffered, severity: warning, cause: withheld, blame: server}
