about: The reply cannot be parsed.
version: 2026-10-19
exchanges:
  - request: GET /v1/sessions/s1/turns
    response:
      headers: {Content-Type: application/json}
      text: "{"
findings:
  - {rule: session-turns-shape, severity: violation, cause: not-json}
