about: A server of the first version may predate the rule.
exchanges:
  - request: GET /v1/harnesses
    probe: share-token
    headers: {Authorization: Bearer shr_0123456789abcdef}
    response: {json: {harnesses: []}}
findings:
  - {rule: share-not-credential, severity: warning, cause: accepted}
