about: The terminal event is built separately from the stream, and disagrees with it.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], usage: null, metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed}
  - &created {event: {type: response.created, response: *running}}
  - &call {type: function_call, id: fc_1, call_id: call_1, name: ls, arguments: '{}'}
  - &message {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: one two three}]}
  - &call_added {event: {type: response.output_item.added, output_index: 0, item: {<<: *call, arguments: ""}}}
  - &call_done {event: {type: response.output_item.done, output_index: 0, item: *call}}
  - &added {event: {type: response.output_item.added, output_index: 0, item: {<<: *message, content: []}}}
  - &item_done {event: {type: response.output_item.done, output_index: 0, item: *message}}
  - &completed {event: {type: response.completed, response: {<<: *done, output: [*message]}}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8080
    response:
      stream:
        - *created
        - [*call_added, *call_done]
        - event: {type: response.completed, response: {<<: *done, output: [{<<: *call, id: fc_2, call_id: call_2}]}}
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8081
    response:
      stream:
        - *created
        - [*call_added, *call_done]
        - event: {type: response.completed, response: {<<: *done, output: [{<<: *call, call_id: call_2}]}}
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8082
    response:
      stream:
        - *created
        - [*call_added, *call_done]
        - event: {type: response.completed, response: {<<: *done, output: [{<<: *call, name: rm}]}}
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8083
    response:
      stream:
        - *created
        - [*call_added, *call_done]
        - event: {type: response.completed, response: {<<: *done, output: [{<<: *call, arguments: '[]'}]}}
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8084
    response:
      stream:
        - *created
        - [*added, *item_done]
        - event: {type: response.completed, response: {<<: *done, output: [{<<: *message, content: [{type: output_text, text: one}]}]}}
  # The call is absent.
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8085
    response:
      stream:
        - *created
        - [*call_added, *call_done]
        - event: {type: response.output_item.added, output_index: 1, item: *message}
        - event: {type: response.output_item.done, output_index: 1, item: *message}
        - *completed
findings:
  - {rule: stream-terminal-response, severity: warning, cause: items-differ, count: 6}
