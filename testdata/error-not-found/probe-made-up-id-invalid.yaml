about: A nonexistent id is called invalid, which its form may be.
exchanges:
  - request: GET /v1/harnesses/chrn_0f3a
    probe: unknown-id
    response: {status: 400, json: {error: {type: invalid_request_error, code: invalid_input, message: Refused.}}}
findings:
  - {rule: error-not-found, severity: warning, cause: wrong-status}
