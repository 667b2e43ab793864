about: The request has no input.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
exchanges:
  - request: POST /v1/responses
    json: {<<: *ask, input: $omit}
    response: {status: 400, json: {error: {type: invalid_request_error, code: invalid_input, message: Refused.}}}
findings:
  - {rule: client-request-shape, severity: warning, cause: missing-field}
