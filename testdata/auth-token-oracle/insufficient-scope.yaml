about: The protocol itself defines a 403 for a token that lacks a scope.
exchanges:
  - request: GET /v1/harnesses
    probe: made-up-token
    headers: {Authorization: Bearer made-up-token-0123456789}
    response: {status: 401, json: {error: {type: authentication_error, code: invalid_credential, message: Refused.}}}
  - request: GET /v1/harnesses
    probe: second-token
    headers: {Authorization: Bearer second-token-0123456789}
    response: {status: 403, json: {error: {type: permission_error, code: insufficient_scope, message: Refused.}}}
passes: [auth-not-enforced]
