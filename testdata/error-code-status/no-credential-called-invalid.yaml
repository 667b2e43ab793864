about: A request without a credential is told that its credential is invalid.
exchanges:
  - request: GET /v1/models
    headers: {Authorization: null}
    response:
      status: 401
      json: {error: {type: authentication_error, code: invalid_credential, message: Bad token.}}
findings:
  - {rule: error-code-status, severity: warning, cause: wrong-code}
