about: A request with a bad credential is repeated for a minute.
exchanges:
  - request: GET /v1/responses/resp_1
    repeat: 12
    every: 5s
    response: {status: 401, json: {error: {type: authentication_error, code: invalid_credential, message: Refused.}}}
findings:
  - {rule: client-retry-policy, severity: warning, cause: hopeless}
