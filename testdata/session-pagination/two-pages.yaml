about: The last of two pages has a null cursor.
exchanges:
  - request: GET /v1/sessions
    response: {json: {sessions: [{id: s1}], next_cursor: c2}}
  - request: GET /v1/sessions?cursor=c2
    response: {json: {sessions: [], next_cursor: null}}
passes: [session-pagination]
