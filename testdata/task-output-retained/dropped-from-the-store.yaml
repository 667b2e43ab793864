about: A poll shows a message, which is gone once the task has failed.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
  - &running {<<: *done, status: in_progress}
  - &text {id: msg_1, type: message, role: assistant, content: [{type: output_text, text: "Which one?"}]}
  - &failure {type: harness_error, code: harness_error, message: It broke.}
exchanges:
  - request: POST /v1/responses
    json: {<<: *ask, background: true}
    response: {json: *running}
  - request: GET /v1/responses/resp_1
    response: {json: {<<: *running, output: [*text]}}
  - request: GET /v1/responses/resp_1
    response: {json: {<<: *done, status: failed, error: *failure}}
findings:
  - {rule: task-output-retained, severity: violation, cause: dropped}
