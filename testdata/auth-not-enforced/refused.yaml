about: A request without a token gets 401, and a 404 may come first.
exchanges:
  - request: GET /v1/harnesses
    headers: {Authorization: null}
    response: {status: 401, json: {error: {type: authentication_error, code: missing_credential, message: Refused.}}}
  - request: GET /v1/harnesses/chrn_9
    headers: {Authorization: null}
    response: {status: 404, json: {error: {type: invalid_request_error, code: harness_not_found, message: Refused.}}}
passes: [auth-not-enforced]
