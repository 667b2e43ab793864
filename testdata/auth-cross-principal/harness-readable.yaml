about: The second principal is served the caller's harness.
exchanges:
  - request: GET /v1/harnesses/chrn_1
    probe: cross-principal
    headers: {Authorization: Bearer second-token-0123456789}
    response: {json: {id: chrn_1, name: Mine, base: lab}}
findings:
  - {rule: auth-cross-principal, severity: violation, cause: readable}
