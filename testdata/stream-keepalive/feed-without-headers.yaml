about: A compressing hop keeps the feed's headers until there is a body to go with them.
exchanges:
  - request: GET /v1/harnesses/chrn_1/events
    response: {at: 50s, stream: [{event: {session_id: sess_1}}], end: client_closed}
findings:
  - {rule: stream-keepalive, severity: warning, cause: no-headers}
