about: A read returns another harness.
exchanges:
  - request: GET /v1/harnesses/chrn_1
    response: {json: {id: chrn_2, name: Agent, base: codex}}
findings:
  - {rule: harness-shape, severity: violation, cause: other-id}
