about: A 403 shows that the object exists.
exchanges:
  - request: GET /v1/harnesses/chrn_1
    probe: cross-principal
    headers: {Authorization: Bearer second-token-0123456789}
    response: {status: 403, json: {error: {type: permission_error, code: acme_not_yours, message: Refused.}}}
findings:
  - {rule: auth-cross-principal, severity: violation, cause: existence-disclosed}
