about: A plain request is answered while its task runs.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
  - &running {<<: *done, status: in_progress}
exchanges:
  - request: POST /v1/responses
    json: *ask
    response: {json: *running}
findings:
  - {rule: task-blocking-terminal, severity: violation, cause: still-running}
