about: A gateway collects the response and delivers it whole.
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
      headers: {X-Amz-Apigw-Id: a1}
      at: 12s
      stream:
        - {<<: *created, at: 0s}
        - {<<: *added, after: 0s}
        - {<<: *closed, after: 0s}
        - {<<: *finished, after: 0s}
findings:
  - {rule: stream-buffered, severity: violation, cause: whole-body, blame: upstream}
