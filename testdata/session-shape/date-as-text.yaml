about: The time of creation is a string.
exchanges:
  - request: GET /v1/sessions/s1
    response: {json: {id: s1, created_at: "1798761600.5"}}
findings:
  - {rule: session-shape, severity: violation, cause: wrong-type}
