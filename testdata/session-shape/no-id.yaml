about: A session has session_id in place of id.
exchanges:
  - request: GET /v1/sessions
    response: {json: {sessions: [{session_id: s1}], next_cursor: null}}
findings:
  - {rule: session-shape, severity: violation, cause: missing-field}
