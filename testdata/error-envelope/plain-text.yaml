about: A crash handler answers in plain text.
exchanges:
  - request: GET /v1/models
    response:
      status: 500
      text: Internal Server Error
findings:
  - {rule: error-envelope, severity: violation, cause: not-json, blame: server}
