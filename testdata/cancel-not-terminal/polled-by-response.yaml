about: Polls show the task running after the grace period, which is reported once.
define:
  - &background {input: Hello, background: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &start {request: POST /v1/responses, json: *background, response: {json: *running}}
  - &cancel {request: POST /v1/responses/resp_1/cancel, response: {json: *running}}
exchanges:
  - [*start, *cancel]
  - {request: GET /v1/responses/resp_1, repeat: 100, every: 1s, response: {json: *running}}
findings:
  - {rule: cancel-not-terminal, severity: violation, cause: still-running, count: 1}
