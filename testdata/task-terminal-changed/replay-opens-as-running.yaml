about: A replayed stream opens with the Response as it once was.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &created {event: {type: response.created, response: *running}}
  - &completed {event: {type: response.completed, response: *done}}
  - &finish {request: POST /v1/responses, json: *ask, response: {json: *done}}
exchanges:
  - *finish
  - {request: "GET /v1/responses/resp_1?stream=true", response: {stream: [*created, *completed]}}
passes: [task-terminal-changed]
