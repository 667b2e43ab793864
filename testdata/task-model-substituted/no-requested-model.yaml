about: A fallback does not say what was asked for.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: POST /v1/responses
    json: {<<: *ask, model: big}
    response: {json: {<<: *done, metadata: {session_id: s1, model_fallback: true}}}
findings:
  - {rule: task-model-substituted, severity: violation, cause: no-requested-model}
