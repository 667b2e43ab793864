about: A turn has no times.
version: 2026-10-19
exchanges:
  - request: GET /v1/sessions/s1/turns
    response: {json: {turns: [{id: resp_1, status: completed}]}}
findings:
  - {rule: session-turn-times, severity: warning, cause: no-time}
