about: Another name may be an alias, so it is only a warning.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: POST /v1/responses
    json: {<<: *ask, model: big}
    response: {json: {<<: *done, model: big-2026-08-01}}
findings:
  - {rule: task-model-substituted, severity: warning, cause: other-name}
