about: created_at is not a number.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
exchanges:
  - {request: POST /v1/responses, json: *ask, response: {json: {<<: *done, created_at: "2027-01-01T00:00:00Z"}}}
findings:
  - {rule: task-response-shape, severity: violation, cause: wrong-type, path: $.created_at}
