about: A session needs only its id, and its status is free text.
exchanges:
  - request: GET /v1/sessions
    response: {json: {sessions: [{id: s1, status: idle}], next_cursor: null}}
  - request: GET /v1/sessions/s1
    response: {json: {id: s1, created_at: 1798761600}}
passes: [session-shape]
