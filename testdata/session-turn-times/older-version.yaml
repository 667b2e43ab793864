about: Earlier versions ask for no times.
exchanges:
  - request: GET /v1/sessions/s1/turns
    response: {json: {turns: [{id: resp_1, status: completed}]}}
unverified: [session-turn-times]
