about: Three rounds run under a budget of one, and the task completes.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
  - &call {type: function_call, call_id: c, name: run, arguments: "{}"}
  - &result {type: function_call_output, call_id: c, output: ok}
exchanges:
  - request: POST /v1/responses
    json: {<<: *ask, max_step: 1}
    response: {json: {<<: *done, output: [*call, *result, *call, *result, *call, *result]}}
findings:
  - {rule: task-budget, severity: warning, cause: max-step-ignored}
