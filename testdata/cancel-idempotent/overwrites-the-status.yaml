about: The cancel of a completed task turns it into a cancelled one. Later reads add no finding.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &stopped {<<: *running, status: cancelled, usage: null}
  - &finish {request: POST /v1/responses, json: *ask, response: {json: *done}}
exchanges:
  - *finish
  - {request: POST /v1/responses/resp_1/cancel, response: {json: *stopped}}
  - {request: GET /v1/responses/resp_1, response: {json: *stopped}}
findings:
  - {rule: cancel-idempotent, severity: violation, cause: status-changed}
