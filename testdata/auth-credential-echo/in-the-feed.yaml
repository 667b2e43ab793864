about: The harness feed holds the token.
exchanges:
  - request: GET /v1/harnesses/chrn_1/events
    response: {stream: [{event: {log: fixture-token-0123456789}}], end: client_closed}
findings:
  - {rule: auth-credential-echo, severity: violation, cause: caller-token}
