about: A server of the first version may predate the rule.
exchanges:
  - request: GET /v1/sessions/s1/turns
    response: {json: {turns: [{user: Hello}]}}
findings:
  - {rule: session-turns-shape, severity: warning, cause: missing-field}
