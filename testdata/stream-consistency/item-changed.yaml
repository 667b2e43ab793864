about: The done event gives an item another call id, name or type.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], usage: null, metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed}
  - &created {event: {type: response.created, response: *running}}
  - &call {type: function_call, id: fc_1, call_id: call_1, name: ls, arguments: '{}'}
  - &message {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: one two three}]}
  - &call_added {event: {type: response.output_item.added, output_index: 0, item: {<<: *call, arguments: ""}}}
  - &call_done {event: {type: response.output_item.done, output_index: 0, item: *call}}
  - &call_completed {event: {type: response.completed, response: {<<: *done, output: [*call]}}}
  - &delta {type: response.output_text.delta, item_id: msg_1, output_index: 0}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8080
    response:
      stream:
        - *created
        - event: {type: response.output_item.added, output_index: 0, item: {<<: *call, call_id: call_0}}
        - [*call_done, *call_completed]
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8081
    response:
      stream:
        - *created
        - *call_added
        - event: {type: response.function_call_arguments.done, item_id: fc_1, name: rm, arguments: '{}'}
        - [*call_done, *call_completed]
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8082
    response:
      stream:
        - *created
        - event: {type: response.output_item.added, output_index: 0, item: {<<: *message, id: fc_1, content: []}}
        - [*call_done, *call_completed]
  # Text deltas are sent for a call.
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8083
    response:
      stream:
        - *created
        - *call_added
        - event: {<<: *delta, item_id: fc_1, delta: a}
        - [*call_done, *call_completed]
findings:
  - {rule: stream-consistency, severity: warning, cause: item-changed, count: 4}
