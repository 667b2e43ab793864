about: An envelope stands in for the Response, which is not also a wrong shape.
exchanges:
  - request: GET /v1/responses/resp_1
    response:
      status: 200
      json: {error: {type: invalid_request_error, code: response_not_found, message: No such response.}}
findings:
  - {rule: error-in-200, severity: violation, cause: envelope-in-2xx}
