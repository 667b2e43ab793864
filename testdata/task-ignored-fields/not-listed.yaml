about: The request had tools, and the Response does not say that they were ignored.
version: 2026-10-19
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: POST /v1/responses
    json: {<<: *ask, tools: [{type: web_search}]}
    response: {json: *done}
findings:
  - {rule: task-ignored-fields, severity: violation, cause: not-listed}
