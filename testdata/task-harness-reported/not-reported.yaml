about: No harness is named by either side.
define:
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: POST /v1/responses
    json: {input: Hello}
    response: {json: *done}
findings:
  - {rule: task-harness-reported, severity: warning, cause: not-reported}
