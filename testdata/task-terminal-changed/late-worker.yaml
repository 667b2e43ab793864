about: A worker that outlived the cancel writes its result over it.
define:
  - &background {input: Hello, background: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &stopped {<<: *running, status: cancelled, usage: null}
  - &start {request: POST /v1/responses, json: *background, response: {json: *running}}
exchanges:
  - *start
  - {request: POST /v1/responses/resp_1/cancel, response: {json: *stopped}}
  - {request: GET /v1/responses/resp_1, after: 5s, repeat: 3, response: {json: *done}}
findings:
  - {rule: task-terminal-changed, severity: violation, cause: status-changed, count: 1}
