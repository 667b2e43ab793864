about: A retry every five seconds is a way of waiting.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
  - &follow {<<: *ask, input: Go on, previous_response_id: resp_1}
  - &second {<<: *done, id: resp_2, previous_response_id: resp_1}
exchanges:
  - request: POST /v1/responses
    repeat: 12
    every: 5s
    json: *follow
    response: {status: 409, json: {error: {type: invalid_request_error, code: session_busy, message: Refused.}}}
  - request: POST /v1/responses
    after: 5s
    json: *follow
    response: {json: *second}
passes: [client-busy-retry]
