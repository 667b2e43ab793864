about: The Response in response.created lacks required fields.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &completed {event: {type: response.completed, response: *done}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [{event: {type: response.created, response: {id: resp_1, object: response, status: in_progress}}}, *completed]}
findings:
  - {rule: task-response-shape, severity: violation, cause: missing-field, count: 1}
