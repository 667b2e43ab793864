about: The refusal does not say which versions are supported.
exchanges:
  - request: GET /v1/harnesses
    headers: {UHP-Version: 1999-01-01}
    response:
      status: 400
      json: {error: {type: invalid_request_error, code: unsupported_protocol_version, message: Refused.}}
findings:
  - {rule: version-refusal, severity: violation, cause: no-supported-list}
