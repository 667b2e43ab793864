about: A task that has the id of a finished one is evaluated by itself.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &background {input: Hello, background: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &created {event: {type: response.created, response: *running}}
  - &completed {event: {type: response.completed, response: *done}}
  - &start {request: POST /v1/responses, json: *background, response: {json: *running}}
exchanges:
  - {request: POST /v1/responses, json: *streaming, response: {stream: [*created, *completed]}}
  - *start
  - {request: POST /v1/responses/resp_1/cancel, response: {json: *running}}
  - {request: GET /v1/responses/resp_1, after: 95s, response: {json: *running}}
findings:
  - {rule: cancel-not-terminal, severity: violation, cause: still-running}
