about: The request is not JSON.
exchanges:
  - request: POST /v1/responses
    text: input=Hello
    response: {status: 400, json: {error: {type: invalid_request_error, code: invalid_input, message: Refused.}}}
findings:
  - {rule: client-request-shape, severity: warning, cause: not-json}
