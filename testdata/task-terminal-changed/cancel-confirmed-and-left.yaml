about: The cancel says cancelled, a poll says in_progress, and nobody looks again.
define:
  - &background {input: Hello, background: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &stopped {<<: *running, status: cancelled, usage: null}
  - &start {request: POST /v1/responses, json: *background, response: {json: *running}}
  - &confirm {request: POST /v1/responses/resp_1/cancel, response: {json: *stopped}}
exchanges:
  - [*start, *confirm]
  - {request: GET /v1/responses/resp_1, after: 2s, response: {json: *running}}
findings:
  - {rule: task-terminal-changed, severity: violation, cause: status-changed, route: "POST /v1/responses/{id}/cancel"}
unverified: [cancel-not-terminal]
