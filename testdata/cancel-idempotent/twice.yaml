about: A second cancel gets the same answer.
define:
  - &background {input: Hello, background: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &stopped {<<: *running, status: cancelled, usage: null}
  - &start {request: POST /v1/responses, json: *background, response: {json: *running}}
exchanges:
  - *start
  - {request: POST /v1/responses/resp_1/cancel, repeat: 2, response: {json: *stopped}}
passes: [cancel-idempotent]
