about: A harness in the path, and a continuation, use no default.
define:
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
  - &second {<<: *done, id: resp_2, previous_response_id: resp_1}
exchanges:
  - request: POST /chrn_1/v1/responses
    json: {input: Hello}
    response: {json: *done}
  - request: POST /v1/responses
    json: {input: Go on, previous_response_id: resp_1}
    response: {json: *second}
findings: []
