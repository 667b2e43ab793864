about: A deleted session can be read.
exchanges:
  - request: DELETE /v1/sessions/s1
    response: {status: 204}
  - request: GET /v1/sessions/s1
    response: {json: {id: s1}}
findings:
  - {rule: session-deleted, severity: violation, cause: still-readable}
