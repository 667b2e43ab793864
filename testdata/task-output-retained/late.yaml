about: A task reads as cancelled before its output is stored.
define:
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
  - &text {id: msg_1, type: message, role: assistant, content: [{type: output_text, text: "Which one?"}]}
exchanges:
  - request: GET /v1/responses/resp_1
    response: {json: {<<: *done, status: cancelled}}
  - request: GET /v1/responses/resp_1
    after: 1s
    response: {json: {<<: *done, status: cancelled, output: [*text]}}
findings:
  - {rule: task-output-retained, severity: warning, cause: late}
