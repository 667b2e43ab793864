about: The cancel says cancelled three seconds before the task stops.
define:
  - &background {input: Hello, background: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &stopped {<<: *running, status: cancelled, usage: null}
  - &start {request: POST /v1/responses, json: *background, response: {json: *running}}
  - &confirm {request: POST /v1/responses/resp_1/cancel, response: {json: *stopped}}
exchanges:
  - [*start, *confirm]
  - {request: GET /v1/responses/resp_1, repeat: 3, every: 1s, response: {json: *running}}
  - {request: GET /v1/responses/resp_1, after: 1s, response: {json: *stopped}}
findings:
  - {rule: task-terminal-changed, severity: violation, cause: status-changed, count: 1, route: "POST /v1/responses/{id}/cancel"}
passes: [cancel-not-terminal]
