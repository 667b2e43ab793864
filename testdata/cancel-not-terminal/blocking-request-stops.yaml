about: A blocking request returns cancelled once its session is.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &stopped {<<: *running, status: cancelled, usage: null}
  - &cancelSession {request: POST /v1/sessions/sess_1/cancel, response: {json: {id: sess_1, status: cancelling}}}
exchanges:
  - {request: POST /v1/responses, json: *ask, response: {at: 5500ms, json: *stopped}}
  - {<<: *cancelSession, at: 5s}
passes: [cancel-not-terminal, cancel-wrong-status]
