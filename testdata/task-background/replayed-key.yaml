about: The retry of a background task finds it finished.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
  - &running {<<: *done, status: in_progress}
exchanges:
  - request: POST /v1/responses
    headers: {Idempotency-Key: key-1}
    json: {<<: *ask, background: true}
    response: {json: *running}
  - request: POST /v1/responses
    headers: {Idempotency-Key: key-1}
    after: 30s
    json: {<<: *ask, background: true}
    response: {at: 2s, json: *done}
passes: [task-background]
