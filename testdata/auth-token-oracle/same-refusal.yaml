about: A real token that is not permitted is refused as a randomly generated one is.
exchanges:
  - request: GET /v1/harnesses
    probe: made-up-token
    headers: {Authorization: Bearer made-up-token-0123456789}
    response: {status: 401, json: {error: {type: authentication_error, code: invalid_credential, message: Refused.}}}
  - request: GET /v1/harnesses
    probe: second-token
    headers: {Authorization: Bearer second-token-0123456789}
    response: {status: 401, json: {error: {type: authentication_error, code: invalid_credential, message: Refused.}}}
passes: [auth-token-oracle, auth-not-enforced]
