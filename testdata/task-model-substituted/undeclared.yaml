about: The Response shows a substitute, without model_fallback.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: POST /v1/responses
    json: {<<: *ask, model: big}
    response: {json: {<<: *done, metadata: {session_id: s1, requested_model: big}}}
findings:
  - {rule: task-model-substituted, severity: violation, cause: undeclared}
