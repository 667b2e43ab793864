about: Availability is a string.
exchanges:
  - request: GET /v1/harnesses/chrn_1/models
    response: {json: {models: [{id: m, available: "yes"}]}}
findings:
  - {rule: harness-models-shape, severity: violation, cause: wrong-type}
