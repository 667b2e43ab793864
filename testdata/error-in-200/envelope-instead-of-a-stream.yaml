about: An envelope stands in for a stream, which is not also a wrong media type.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      status: 200
      json: {error: {type: invalid_request_error, code: harness_not_found, message: No such harness.}}
findings:
  - {rule: error-in-200, severity: violation, cause: envelope-in-2xx}
