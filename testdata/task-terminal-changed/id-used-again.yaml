about: A restarted server counts from 1 again, so a new task has the id of one that was cancelled.
define:
  - &background {input: Hello, background: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &stopped {<<: *running, status: cancelled, usage: null}
  - &start {request: POST /v1/responses, json: *background, response: {json: *running}}
  - &confirm {request: POST /v1/responses/resp_1/cancel, response: {json: *stopped}}
exchanges:
  - [*start, *confirm]
  - {<<: *start, after: 5m}
  - {request: GET /v1/responses/resp_1, after: 2s, response: {json: *running}}
  - {request: GET /v1/responses/resp_1, after: 2s, repeat: 2, response: {json: *done}}
passes: [task-terminal-changed]
