about: The error is a string.
exchanges:
  - request: GET /v1/models
    response:
      status: 500
      json: {error: Something broke}
findings:
  - {rule: error-envelope, severity: violation, cause: no-envelope}
