about: A session is called something else.
exchanges:
  - request: GET /v1/sessions/s1
    response: {json: {id: s1, object: trace}}
findings:
  - {rule: session-shape, severity: violation, cause: wrong-value}
