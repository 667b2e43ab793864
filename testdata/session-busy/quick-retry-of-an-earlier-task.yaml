about: A finished continuation is retried at once with its key, while the next task runs. Replicas may each see one attempt.
define:
  - &ask {input: Hello, previous_response_id: resp_1, metadata: {harness_id: chrn_1}}
  - &done {id: resp_2, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, previous_response_id: resp_1, metadata: {session_id: s1}}
  - &next {<<: *done, id: resp_3, previous_response_id: resp_2}
  - &attempt
    request: POST /v1/responses
    headers: {Idempotency-Key: key-1}
    json: *ask
    response: {headers: {Date: "Fri, 01 Jan 2027 00:00:00 GMT"}, json: *done}
exchanges:
  - *attempt
  - request: POST /v1/responses
    json: {<<: *ask, previous_response_id: resp_2, background: true}
    response: {json: {<<: *next, status: in_progress}}
  - {request: GET /v1/responses/resp_3, response: {json: {<<: *next, status: in_progress}}}
  - {<<: *attempt, at: 900ms}
  - {request: GET /v1/responses/resp_3, at: 5s, response: {json: {<<: *next, status: in_progress}}}
findings: []
