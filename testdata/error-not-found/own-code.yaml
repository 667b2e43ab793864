about: Each object has its own code, a response may vanish with its session, and the feed need not exist.
exchanges:
  - request: GET /v1/harnesses/chrn_9
    response:
      status: 404
      json: {error: {type: invalid_request_error, code: harness_not_found, message: Not found.}}
  - request: GET /v1/responses/resp_1
    response:
      status: 404
      json: {error: {type: invalid_request_error, code: session_expired, message: Expired.}}
  - request: GET /v1/harnesses/chrn_1/events
    response:
      status: 404
      json: {error: {type: invalid_request_error, code: acme_no_route, message: Not found.}}
passes: [error-not-found]
