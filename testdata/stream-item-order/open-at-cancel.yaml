about: An ending other than completed may leave items open.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &message {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: Hi there}]}
  - &stopped {<<: *running, status: cancelled, usage: null}
  - &created {event: {type: response.created, response: *running}}
  - &added {event: {type: response.output_item.added, output_index: 0, item: {type: message, id: msg_1, role: assistant, content: []}}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created, *added, {event: {type: response.failed, response: {<<: *stopped, output: [*message]}}}]}
passes: [stream-item-order]
