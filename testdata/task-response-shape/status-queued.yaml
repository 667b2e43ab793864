about: A status outside the five.
define:
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
exchanges:
  - {request: GET /v1/responses/resp_1, response: {json: {<<: *running, status: queued}}}
findings:
  - {rule: task-response-shape, severity: violation, cause: wrong-value, path: $.status}
