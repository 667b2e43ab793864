about: createdAt is a string.
exchanges:
  - request: GET /v1/harnesses/chrn_1
    response: {json: {id: chrn_1, name: Agent, base: codex, createdAt: today}}
findings:
  - {rule: harness-shape, severity: violation, cause: wrong-type}
