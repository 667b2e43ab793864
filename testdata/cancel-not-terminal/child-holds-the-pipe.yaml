about: Only the parent process was killed. Keep-alives go on, and no terminal event ever comes.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &created {event: {type: response.created, response: *running}}
  - &cancelSession {request: POST /v1/sessions/sess_1/cancel, response: {json: {id: sess_1, status: cancelling}}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created, {comment: keep-alive, repeat: 9, every: 15s}], end: cut}
  - {<<: *cancelSession, at: 2s}
findings:
  - {rule: cancel-not-terminal, severity: violation, cause: still-running, count: 1, route: "POST /v1/sessions/{id}/cancel"}
