about: The error handler runs outside the CORS middleware.
exchanges:
  - request: GET /v1/harnesses
    headers: {Origin: "https://ui.test"}
    response: {headers: {Access-Control-Allow-Origin: "https://ui.test"}, json: {harnesses: []}}
  - request: GET /v1/harnesses/chrn_9
    headers: {Origin: "https://ui.test"}
    response: {status: 404, json: {error: {type: invalid_request_error, code: harness_not_found, message: Not found.}}}
findings:
  - {rule: transport-cors, severity: warning, cause: missing-on-error}
