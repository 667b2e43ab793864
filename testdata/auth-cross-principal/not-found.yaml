about: Another principal's object does not seem to exist.
exchanges:
  - request: GET /v1/harnesses/chrn_1
    probe: cross-principal
    headers: {Authorization: Bearer second-token-0123456789}
    response: {status: 404, json: {error: {type: invalid_request_error, code: harness_not_found, message: Refused.}}}
passes: [auth-cross-principal]
