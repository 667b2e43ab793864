about: The refusal quotes the token.
exchanges:
  - request: GET /v1/models
    response: {status: 401, json: {error: {type: authentication_error, code: invalid_credential, message: Unknown token fixture-token-0123456789}}}
findings:
  - {rule: auth-credential-echo, severity: violation, cause: caller-token, blame: server}
