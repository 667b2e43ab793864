about: A background request is held until its task ends.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: POST /v1/responses
    json: {<<: *ask, background: true}
    response: {at: 20s, json: *done}
findings:
  - {rule: task-background, severity: warning, cause: finished}
