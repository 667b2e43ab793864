about: A listed harness has no name.
exchanges:
  - request: GET /v1/harnesses
    response: {json: {harnesses: [{id: chrn_1, base: codex}]}}
findings:
  - {rule: harness-shape, severity: violation, cause: missing-field, path: "$.harnesses[0].name"}
