about: Discovery asks for a token.
exchanges:
  - request: GET /v1/uhp
    headers: {Authorization: null}
    response: {status: 401, json: {error: {type: authentication_error, code: missing_credential, message: Refused.}}}
findings:
  - {rule: discovery-public, severity: violation, cause: needs-token, blame: server}
