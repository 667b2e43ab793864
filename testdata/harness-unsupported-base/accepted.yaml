about: A harness is stored on a base that nothing can run.
exchanges:
  - request: POST /v1/harnesses
    probe: unsupported-base
    json: {name: Probe, base: made-up}
    response:
      json: {id: chrn_2, object: harness, name: Probe, base: made-up, createdAt: 1798761600000}
findings:
  - {rule: harness-unsupported-base, severity: violation, cause: accepted}
