about: An unknown response gets a generic code, which is not also an unprefixed one.
exchanges:
  - request: GET /v1/responses/resp_1
    response:
      status: 404
      json: {error: {type: invalid_request_error, code: not_found, message: Not found.}}
findings:
  - {rule: error-not-found, severity: violation, cause: wrong-code}
