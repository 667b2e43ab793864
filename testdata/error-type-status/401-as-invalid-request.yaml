about: A 401 has the type of a bad request.
exchanges:
  - request: GET /v1/models
    response:
      status: 401
      json: {error: {type: invalid_request_error, code: invalid_credential, message: Unknown token.}}
findings:
  - {rule: error-type-status, severity: violation, cause: wrong-type}
