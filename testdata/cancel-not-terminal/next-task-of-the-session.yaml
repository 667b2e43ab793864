about: A session's cancel does not bind the task that is started after it.
define:
  - &background {input: Hello, background: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &stopped {<<: *running, status: cancelled, usage: null}
  - &start {request: POST /v1/responses, json: *background, response: {json: *running}}
  - &cancelSession {request: POST /v1/sessions/sess_1/cancel, response: {json: {id: sess_1, status: cancelling}}}
settings: {cancel_grace: 1s}
exchanges:
  - [*start, *cancelSession]
  - {request: GET /v1/responses/resp_1, response: {json: *stopped}}
  - request: POST /v1/responses
    json: {<<: *background, previous_response_id: resp_1}
    response: {json: &next {<<: *running, id: resp_2, previous_response_id: resp_1}}
  - {request: GET /v1/responses/resp_2, after: 2m, response: {json: *next}}
passes: [cancel-not-terminal, cancel-session-lost]
