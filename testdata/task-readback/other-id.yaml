about: Another Response comes back.
define:
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: GET /v1/responses/resp_1
    response: {json: {<<: *done, id: resp_2}}
findings:
  - {rule: task-readback, severity: violation, cause: other-id}
