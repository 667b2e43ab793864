about: The id lacks its prefix.
exchanges:
  - request: GET /v1/harnesses
    response: {json: {harnesses: [{id: agent_1, name: Agent, base: codex}]}}
findings:
  - {rule: harness-shape, severity: violation, cause: wrong-value}
