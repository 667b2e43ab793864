about: A missing session is not a missing feature.
exchanges:
  - request: GET /v1/sessions/s1
    response: {status: 404, json: {error: {type: invalid_request_error, code: session_not_found, message: Refused.}}}
unverified: [client-capability]
