about: A client opens a new session under the old id.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: DELETE /v1/sessions/s1
    response: {status: 204}
  - request: POST /v1/responses
    json: {<<: *ask, metadata: {harness_id: chrn_1, session_id: s1}}
    response: {json: *done}
  - request: GET /v1/sessions/s1
    response: {json: {id: s1}}
findings: []
