about: A probe's request is not the client's.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
exchanges:
  - request: POST /v1/responses
    probe: conformance
    json: {<<: *ask, input: $omit}
    response: {status: 400, json: {error: {type: invalid_request_error, code: invalid_input, message: Refused.}}}
findings: []
