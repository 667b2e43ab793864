about: The type is none of the six, which is not also a mismatch with the status.
exchanges:
  - request: GET /v1/responses/resp_1
    response:
      status: 404
      json: {error: {type: not_found_error, code: response_not_found, message: No such response.}}
findings:
  - {rule: error-envelope, severity: violation, cause: wrong-value, path: $.error.type}
