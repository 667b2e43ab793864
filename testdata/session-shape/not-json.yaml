about: The reply cannot be parsed.
exchanges:
  - request: GET /v1/sessions/s1
    response:
      headers: {Content-Type: application/json}
      text: "{"
findings:
  - {rule: session-shape, severity: violation, cause: not-json}
