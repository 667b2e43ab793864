about: A second task is refused.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
  - &running {<<: *done, status: in_progress}
  - &follow {<<: *ask, input: Go on, previous_response_id: resp_1}
exchanges:
  - request: POST /v1/responses
    json: {<<: *ask, background: true}
    response: {json: *running}
  - request: POST /v1/responses
    json: *follow
    response: {status: 409, json: {error: {type: invalid_request_error, code: session_busy, message: Refused.}}}
passes: [session-busy]
