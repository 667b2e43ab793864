about: Another caller rightly gets 404, and the task goes on.
define:
  - &background {input: Hello, background: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &start {request: POST /v1/responses, json: *background, response: {json: *running}}
exchanges:
  - *start
  - request: POST /v1/responses/resp_1/cancel
    headers: {Authorization: Bearer another-token-0123456789}
    response: {status: 404, json: {error: {type: invalid_request_error, code: response_not_found, message: No such response.}}}
  - {request: GET /v1/responses/resp_1, after: 2m, response: {json: *running}}
passes: [error-not-found]
