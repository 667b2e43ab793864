about: The catalogue has the shape of another API's model list.
exchanges:
  - request: GET /v1/models
    response: {json: {object: list, data: [{id: m}]}}
findings:
  - {rule: harness-models-shape, severity: violation, cause: missing-field}
