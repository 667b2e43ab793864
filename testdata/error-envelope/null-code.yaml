about: The code is null, as other APIs allow.
exchanges:
  - request: GET /v1/models
    response:
      status: 500
      json: {error: {type: server_error, code: null, message: Something broke.}}
findings:
  - {rule: error-envelope, severity: violation, cause: wrong-type, path: $.error.code}
