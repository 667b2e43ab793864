about: A session's cancel is followed up by polling its task.
define:
  - &background {input: Hello, background: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &start {request: POST /v1/responses, json: *background, response: {json: *running}}
  - &cancelSession {request: POST /v1/sessions/sess_1/cancel, response: {json: {id: sess_1, status: cancelling}}}
exchanges:
  - [*start, *cancelSession]
  - {request: GET /v1/responses/resp_1, after: 91s, response: {json: *running}}
findings:
  - {rule: cancel-not-terminal, severity: violation, cause: still-running}
