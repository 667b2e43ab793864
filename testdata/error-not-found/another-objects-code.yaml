about: An unknown harness gets the code of a response.
exchanges:
  - request: GET /v1/harnesses/chrn_9
    response:
      status: 404
      json: {error: {type: invalid_request_error, code: response_not_found, message: Not found.}}
findings:
  - {rule: error-not-found, severity: violation, cause: wrong-code}
