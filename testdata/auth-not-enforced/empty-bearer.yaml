about: A bearer scheme without a token is no credential.
exchanges:
  - request: GET /v1/harnesses
    headers: {Authorization: Bearer, User-Agent: curl/8.5.0, Accept: "*/*"}
    response: {json: {harnesses: []}}
findings:
  - {rule: auth-not-enforced, severity: violation, cause: no-credential}
