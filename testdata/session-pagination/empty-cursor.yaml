about: The last page has an empty cursor.
exchanges:
  - request: GET /v1/sessions
    response: {json: {sessions: [], next_cursor: ""}}
findings:
  - {rule: session-pagination, severity: warning, cause: empty-cursor}
