about: The code of a failed task comes as an HTTP error.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
exchanges:
  - request: POST /v1/responses
    json: *ask
    response:
      status: 502
      json: {error: {type: harness_error, code: provider_error, message: The model failed.}}
findings:
  - {rule: error-code-status, severity: violation, cause: wrong-status}
