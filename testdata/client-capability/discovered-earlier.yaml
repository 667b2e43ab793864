about: A feature works, and discovery may have been read before.
exchanges:
  - request: GET /v1/sessions
    response: {json: {sessions: [], next_cursor: null}}
unverified: [client-capability]
