about: A deleted response is not found.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: POST /v1/responses
    json: *ask
    response: {json: *done}
  - request: DELETE /v1/responses/resp_1
    response: {json: {id: resp_1, deleted: true}}
  - request: GET /v1/responses/resp_1
    response: {status: 404, json: {error: {type: invalid_request_error, code: response_not_found, message: Refused.}}}
findings: []
