about: The response was deleted, so it cannot be continued.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &background {input: Hello, background: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &stopped {<<: *running, status: cancelled, usage: null}
  - &start {request: POST /v1/responses, json: *background, response: {json: *running}}
exchanges:
  - *start
  - {request: POST /v1/responses/resp_1/cancel, response: {json: *stopped}}
  - {request: DELETE /v1/responses/resp_1, response: {json: {id: resp_1, deleted: true}}}
  - request: POST /v1/responses
    json: {<<: *ask, previous_response_id: resp_1}
    response: {status: 404, json: {error: {type: invalid_request_error, code: response_not_found, message: No such response.}}}
passes: [error-envelope]
