about: The conversation goes on after a cancel.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &background {input: Hello, background: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &stopped {<<: *running, status: cancelled, usage: null}
  - &start {request: POST /v1/responses, json: *background, response: {json: *running}}
exchanges:
  - *start
  - {request: POST /v1/responses/resp_1/cancel, response: {json: *stopped}}
  - request: POST /v1/responses
    json: {<<: *ask, previous_response_id: resp_1}
    response: {json: {<<: *done, id: resp_2, previous_response_id: resp_1}}
passes: [cancel-session-lost]
