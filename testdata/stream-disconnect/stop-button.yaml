about: The client hangs up and cancels the session, as a Stop button does.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &stopped {<<: *running, status: cancelled, usage: null}
  - &created {event: {type: response.created, response: *running}}
  - &cancelSession {request: POST /v1/sessions/sess_1/cancel, response: {json: {id: sess_1, status: cancelling}}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created], end: client_closed, end_after: 1s}
  - *cancelSession
  - {request: GET /v1/responses/resp_1, after: 2s, response: {json: *stopped}}
passes: [cancel-not-terminal]
unverified: [stream-disconnect]
