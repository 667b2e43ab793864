about: The base path really ends in /v1, as a success shows, so a generic 404 is the server's fault.
exchanges:
  - {request: GET /api/v1/v1/harnesses, response: {json: {harnesses: []}}}
  - request: GET /api/v1/v1/responses/resp_1
    response: {status: 404, json: {error: {type: invalid_request_error, code: acme_no_route, message: Not found.}}}
findings:
  - {rule: error-not-found, severity: violation, cause: wrong-code}
