about: The framework answers an unknown route in its own shape.
exchanges:
  - request: GET /v1/nothing
    response:
      status: 404
      json: {detail: Not Found}
findings:
  - {rule: error-envelope, severity: violation, cause: no-envelope, blame: server}
