about: The official suite accepts 400 for unsupported_base.
exchanges:
  - request: POST /v1/harnesses
    probe: conform
    json: {name: h, base: nothing}
    response:
      status: 400
      json: {error: {type: invalid_request_error, code: unsupported_base, message: Unknown base.}}
findings:
  - {rule: error-code-status, severity: warning, cause: wrong-status}
