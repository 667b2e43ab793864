about: A finished Response has no session id.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: POST /v1/responses
    json: *ask
    response: {json: {<<: *done, metadata: {}}}
findings:
  - {rule: task-session-id, severity: violation, cause: missing}
