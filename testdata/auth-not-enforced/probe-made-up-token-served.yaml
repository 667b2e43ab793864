about: A token that nobody was issued is served.
exchanges:
  - request: GET /v1/harnesses
    probe: made-up-token
    response: {json: {harnesses: []}}
findings:
  - {rule: auth-not-enforced, severity: violation, cause: made-up-token}
