about: The second token may not use the route at all.
exchanges:
  - request: GET /v1/harnesses/chrn_1
    probe: cross-principal
    headers: {Authorization: Bearer second-token-0123456789}
    response: {status: 403, json: {error: {type: permission_error, code: insufficient_scope, message: Refused.}}}
unverified: [auth-cross-principal]
