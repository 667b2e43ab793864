about: The cancel says cancelled, and polls show the task running past the grace period and then completed.
define:
  - &background {input: Hello, background: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &stopped {<<: *running, status: cancelled, usage: null}
  - &start {request: POST /v1/responses, json: *background, response: {json: *running}}
  - &confirm {request: POST /v1/responses/resp_1/cancel, response: {json: *stopped}}
exchanges:
  - [*start, *confirm]
  - {request: GET /v1/responses/resp_1, repeat: 20, every: 5s, response: {json: *running}}
  - {request: GET /v1/responses/resp_1, repeat: 2, response: {json: *done}}
findings:
  - {rule: cancel-not-terminal, severity: violation, cause: still-running, count: 1}
unverified: [task-terminal-changed]
