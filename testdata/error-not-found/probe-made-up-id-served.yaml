about: A nonexistent harness is served.
exchanges:
  - request: GET /v1/harnesses/chrn_0f3a
    probe: unknown-id
    response: {json: {id: chrn_0f3a, name: Any, base: lab}}
findings:
  - {rule: error-not-found, severity: violation, cause: wrong-status}
