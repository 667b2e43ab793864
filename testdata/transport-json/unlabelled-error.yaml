about: An error envelope has no media type.
exchanges:
  - request: GET /v1/harnesses/chrn_1
    response:
      status: 404
      headers: {Content-Type: null}
      json: {error: {type: invalid_request_error, code: harness_not_found, message: Refused.}}
findings:
  - {rule: transport-json, severity: violation, cause: wrong-media-type}
