about: The added event has an empty name and no call id, which the done event supplies.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], usage: null, metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed}
  - &created {event: {type: response.created, response: *running}}
  - &call {type: function_call, id: fc_1, call_id: call_1, name: ls, arguments: '{}'}
  - &call_done {event: {type: response.output_item.done, output_index: 0, item: *call}}
  - &call_completed {event: {type: response.completed, response: {<<: *done, output: [*call]}}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8080
    response:
      stream:
        - *created
        - event: {type: response.output_item.added, output_index: 0, item: {<<: *call, name: "", call_id: $omit, arguments: ""}}
        - [*call_done, *call_completed]
passes: [stream-consistency]
