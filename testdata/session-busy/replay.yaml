about: A retry with its key is not a second task.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
  - &follow {<<: *ask, input: Go on, previous_response_id: resp_1}
  - &second {<<: *done, id: resp_2, previous_response_id: resp_1}
exchanges:
  - request: POST /v1/responses
    json: *ask
    response: {json: *done}
  - request: POST /v1/responses
    headers: {Idempotency-Key: key-1}
    json: {<<: *follow, background: true}
    response: {json: {<<: *second, status: in_progress}}
  - request: POST /v1/responses
    headers: {Idempotency-Key: key-1}
    json: {<<: *follow, background: true}
    response: {json: {<<: *second, status: in_progress}}
  - request: GET /v1/responses/resp_2
    after: 5s
    response: {json: {<<: *second, status: in_progress}}
findings: []
