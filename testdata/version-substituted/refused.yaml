about: To refuse a version is not to swap it.
exchanges:
  - request: GET /v1/harnesses
    headers: {UHP-Version: 1999-01-01}
    response:
      status: 400
      json: {error: {type: invalid_request_error, code: unsupported_protocol_version, message: Refused., detail: {supported: [2026-08-11]}}}
passes: [version-substituted]
