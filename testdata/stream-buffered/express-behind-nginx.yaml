about: Either Express or nginx may be the compressor. Even the keep-alives are held.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &message {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: Hi there}]}
  - &answered {<<: *running, status: completed, usage: null, output: [*message]}
  - &created {event: {type: response.created, response: *running}}
  - &added {event: {type: response.output_item.added, output_index: 0, item: {type: message, id: msg_1, role: assistant, content: []}}}
  - &closed {event: {type: response.output_item.done, output_index: 0, item: *message}}
  - &finished {event: {type: response.completed, response: *answered}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      headers: {Server: nginx, X-Powered-By: Express}
      coding: br
      flush: end
      stream:
        - [*created, *added]
        - {comment: keep-alive, repeat: 2, every: 5s}
        - [*closed, *finished]
findings:
  - {rule: stream-buffered, severity: violation, cause: compression, blame: upstream}
