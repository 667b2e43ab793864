about: The client assumes a route that the server does not have.
exchanges:
  - request: GET /v1/sessions
    response: {status: 404, json: {error: {type: invalid_request_error, code: acme_no_route, message: Refused.}}}
findings:
  - {rule: client-capability, severity: warning, cause: not-discovered}
