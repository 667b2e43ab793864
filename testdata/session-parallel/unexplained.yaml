about: No other task was seen running.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
exchanges:
  - request: POST /v1/responses
    json: *ask
    response: {status: 409, json: {error: {type: invalid_request_error, code: session_busy, message: Refused.}}}
unverified: [session-parallel]
