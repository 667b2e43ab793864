about: A refused task is sent five times a second.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &follow {<<: *ask, input: Go on, previous_response_id: resp_1}
exchanges:
  - request: POST /v1/responses
    repeat: 12
    every: 200ms
    json: *follow
    response: {status: 409, json: {error: {type: invalid_request_error, code: session_busy, message: Refused.}}}
findings:
  - {rule: client-busy-retry, severity: warning, cause: tight-loop}
