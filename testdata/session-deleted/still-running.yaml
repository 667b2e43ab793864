about: The task of a deleted session runs on.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: POST /v1/responses
    json: *ask
    response: {at: 2m, json: *done}
  - request: DELETE /v1/sessions/s1
    at: 5s
    response: {status: 204}
findings:
  - {rule: session-deleted, severity: violation, cause: still-running}
