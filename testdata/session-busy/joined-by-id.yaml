about: A task joins a busy session by its id.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
  - &running {<<: *done, status: in_progress}
exchanges:
  - request: POST /v1/responses
    json: {<<: *ask, background: true}
    response: {json: *running}
  - request: POST /v1/responses
    json: {<<: *ask, metadata: {harness_id: chrn_1, session_id: s1}}
    response: {json: {<<: *done, id: resp_2}}
  - request: GET /v1/responses/resp_1
    after: 3s
    response: {json: *running}
findings:
  - {rule: session-busy, severity: violation, cause: accepted}
