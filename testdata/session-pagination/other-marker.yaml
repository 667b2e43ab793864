about: A page has cursor in place of next_cursor.
exchanges:
  - request: GET /v1/sessions
    response: {json: {sessions: [], cursor: ""}}
findings:
  - {rule: session-pagination, severity: warning, cause: other-marker}
