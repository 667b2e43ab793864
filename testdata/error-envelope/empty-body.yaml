about: A refusal has no body.
exchanges:
  - request: GET /v1/models
    response:
      status: 401
findings:
  - {rule: error-envelope, severity: violation, cause: not-json}
