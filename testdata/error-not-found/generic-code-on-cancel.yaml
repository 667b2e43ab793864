about: Away from the reads of a harness or response, a generic code is a warning.
exchanges:
  - request: POST /v1/sessions/sess_9/cancel
    response:
      status: 404
      json: {error: {type: invalid_request_error, code: not_found, message: Not found.}}
findings:
  - {rule: error-not-found, severity: warning, cause: wrong-code}
