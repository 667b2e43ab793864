about: A defined code has another status. Its type fits the code, so that is no second finding.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
exchanges:
  - request: POST /v1/responses
    json: *ask
    response:
      status: 500
      json: {error: {type: invalid_request_error, code: session_busy, message: Busy.}}
findings:
  - {rule: error-code-status, severity: violation, cause: wrong-status}
