about: A server of the first version may predate the rule.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: POST /v1/responses
    json: {<<: *ask, tools: [{type: web_search}]}
    response: {json: *done}
findings:
  - {rule: task-ignored-fields, severity: warning, cause: not-listed}
