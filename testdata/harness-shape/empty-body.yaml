about: The list is an empty 200.
exchanges:
  - request: GET /v1/harnesses
    response: {}
findings:
  - {rule: harness-shape, severity: violation, cause: not-json}
