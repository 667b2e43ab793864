about: The JSON writer escapes characters of the token.
exchanges:
  - request: GET /v1/models
    headers: {Authorization: Bearer abcdefgh/ijklmnop+qrs=}
    response:
      status: 401
      headers: {Content-Type: application/json}
      text: '{"error": {"type": "authentication_error", "code": "invalid_credential", "message": "Unknown abcdefgh\/ijklmnop\u002Bqrs="}}'
findings:
  - {rule: auth-credential-echo, severity: violation, cause: caller-token}
