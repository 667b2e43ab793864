about: The client's base URL already ended in /v1, so the server rightly knows none of these routes.
define:
  - &noRoute {status: 404, json: {error: {type: invalid_request_error, code: acme_no_route, message: No such route.}}}
exchanges:
  - {request: GET /v1/v1/uhp, headers: {Authorization: null}, response: *noRoute}
  - {request: GET /v1/v1/harnesses, response: *noRoute}
  - {request: POST /v1/v1/responses, json: {input: Hello}, response: *noRoute}
  - {request: GET /v1/v1/responses/resp_1, response: *noRoute}
unverified: [error-not-found]
