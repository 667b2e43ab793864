about: A share's id lists its owner's harnesses.
version: 2026-09-12
exchanges:
  - request: GET /v1/harnesses
    probe: share-token
    headers: {Authorization: Bearer shr_0123456789abcdef}
    response: {json: {harnesses: []}}
findings:
  - {rule: share-not-credential, severity: violation, cause: accepted}
