about: A page does not say whether another follows.
exchanges:
  - request: GET /v1/sessions
    response: {json: {sessions: []}}
findings:
  - {rule: session-pagination, severity: violation, cause: no-marker}
