about: A body that is not JSON crashes the handler.
exchanges:
  - request: POST /v1/responses
    probe: conform
    headers: {Content-Type: application/json}
    text: '{"input": '
    response:
      status: 500
      json: {error: {type: server_error, code: acme_crash, message: Something broke.}}
findings:
  - {rule: error-code-status, severity: violation, cause: invalid-input}
