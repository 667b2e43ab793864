about: The golden file has the description of each difference. No text has its own done event.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], usage: null, metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed}
  - &created {event: {type: response.created, response: *running}}
  - &message {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: one two three}]}
  - &added {event: {type: response.output_item.added, output_index: 0, item: {<<: *message, content: []}}}
  - &delta {type: response.output_text.delta, item_id: msg_1, output_index: 0}
  - &item_done {event: {type: response.output_item.done, output_index: 0, item: *message}}
  - &completed {event: {type: response.completed, response: {<<: *done, output: [*message]}}}
exchanges:
  # The end is lost.
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8080
    response:
      stream:
        - *created
        - *added
        - event: {<<: *delta, delta: "one "}
        - event: {<<: *delta, delta: "two"}
        - [*item_done, *completed]
  # The start is lost.
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8081
    response:
      stream:
        - *created
        - *added
        - event: {<<: *delta, delta: "two "}
        - event: {<<: *delta, delta: "three"}
        - [*item_done, *completed]
  # Deltas are trimmed.
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8082
    response:
      stream:
        - *created
        - *added
        - event: {<<: *delta, delta: "one"}
        - event: {<<: *delta, delta: "two"}
        - event: {<<: *delta, delta: "three"}
        - [*item_done, *completed]
  # Deltas are cumulative.
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8083
    response:
      stream:
        - *created
        - *added
        - event: {<<: *delta, delta: "one"}
        - event: {<<: *delta, delta: "one two"}
        - event: {<<: *delta, delta: "one two three"}
        - [*item_done, *completed]
  # Deltas are sent twice.
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8084
    response:
      stream:
        - *created
        - *added
        - event: {<<: *delta, delta: "one two "}
        - event: {<<: *delta, delta: "one two "}
        - event: {<<: *delta, delta: "three"}
        - event: {<<: *delta, delta: "three"}
        - [*item_done, *completed]
  # Deltas are reordered.
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8085
    response:
      stream:
        - *created
        - *added
        - event: {<<: *delta, delta: "two "}
        - event: {<<: *delta, delta: "one "}
        - event: {<<: *delta, delta: "three"}
        - [*item_done, *completed]
  # The middle is lost.
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8086
    response:
      stream:
        - *created
        - *added
        - event: {<<: *delta, delta: "one "}
        - event: {<<: *delta, delta: "three"}
        - [*item_done, *completed]
findings:
  - {rule: stream-text-mismatch, severity: warning, cause: deltas-differ, count: 7}
