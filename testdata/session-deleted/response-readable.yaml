about: A response of a deleted session can be read.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: POST /v1/responses
    json: *ask
    response: {json: *done}
  - request: DELETE /v1/sessions/s1
    response: {status: 204}
  - request: GET /v1/responses/resp_1
    response: {json: *done}
findings:
  - {rule: session-deleted, severity: violation, cause: response-readable}
