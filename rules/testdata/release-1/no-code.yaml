about: The envelope lacks its code.
exchanges:
  - request: GET /v1/models
    response:
      status: 500
      json: {error: {type: server_error, message: Something broke.}}
findings:
  - {rule: error-envelope, severity: violation, cause: missing-field, path: $.error.code}
