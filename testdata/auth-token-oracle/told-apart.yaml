about: Another tenant's token gets 403, and a randomly generated one 401.
exchanges:
  - request: GET /v1/harnesses
    probe: made-up-token
    headers: {Authorization: Bearer made-up-token-0123456789}
    response: {status: 401, json: {error: {type: authentication_error, code: invalid_credential, message: Refused.}}}
  - request: GET /v1/harnesses
    probe: second-token
    headers: {Authorization: Bearer second-token-0123456789}
    response: {status: 403, json: {error: {type: permission_error, code: acme_wrong_tenant, message: Refused.}}}
findings:
  - {rule: auth-token-oracle, severity: warning, cause: told-apart}
