about: A blocking request only returns long after its session was cancelled.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &cancelSession {request: POST /v1/sessions/sess_1/cancel, response: {json: {id: sess_1, status: cancelling}}}
exchanges:
  - {request: POST /v1/responses, json: *ask, response: {at: 2m, json: *done}}
  - {<<: *cancelSession, at: 5s}
findings:
  - {rule: cancel-not-terminal, severity: violation, cause: still-running}
