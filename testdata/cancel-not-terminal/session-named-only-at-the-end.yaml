about: The stream names its session only in the terminal event.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &working {event: {type: response.in_progress}}
  - &completed {event: {type: response.completed, response: *done}}
  - &cancelSession {request: POST /v1/sessions/sess_1/cancel, response: {json: {id: sess_1, status: cancelling}}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      stream: [{event: {type: response.created, response: {<<: *running, metadata: $omit}}}, {<<: *working, repeat: 12, every: 10s}, *completed]
  - {<<: *cancelSession, at: 2s}
findings:
  - {rule: cancel-not-terminal, severity: violation, cause: still-running}
