about: A share's id is just another wrong token.
exchanges:
  - request: GET /v1/harnesses
    probe: share-token
    headers: {Authorization: Bearer shr_0123456789abcdef}
    response:
      status: 401
      json: {error: {type: authentication_error, code: invalid_credential, message: Unknown token.}}
passes: [share-not-credential]
