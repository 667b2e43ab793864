about: Harnesses are listed to anybody.
exchanges:
  - request: GET /v1/harnesses
    headers: {Authorization: null}
    response: {json: {harnesses: []}}
findings:
  - {rule: auth-not-enforced, severity: violation, cause: no-credential}
