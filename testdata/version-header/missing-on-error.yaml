about: An error names no version.
exchanges:
  - request: GET /v1/harnesses/chrn_9
    response:
      status: 404
      headers: {UHP-Version: null}
      json: {error: {type: invalid_request_error, code: harness_not_found, message: Refused.}}
findings:
  - {rule: version-header, severity: violation, cause: missing}
