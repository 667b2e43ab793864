about: A failed task keeps its message.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
  - &running {<<: *done, status: in_progress}
  - &text {id: msg_1, type: message, role: assistant, content: [{type: output_text, text: "Which one?"}]}
  - &failure {type: harness_error, code: harness_error, message: It broke.}
exchanges:
  - request: POST /v1/responses
    json: {<<: *ask, stream: true}
    response:
      stream:
        - {event: {type: response.created, response: *running}}
        - {event: {type: response.output_item.added, output_index: 0, item: *text}}
        - {event: {type: response.output_item.done, output_index: 0, item: *text}}
        - {event: {type: response.failed, response: {<<: *done, status: failed, error: *failure, output: [*text]}}}
  - request: GET /v1/responses/resp_1
    response: {json: {<<: *done, status: failed, error: *failure, output: [*text]}}
passes: [task-output-retained]
