about: The cancel is accepted and the stream keeps going past the grace period.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &created {event: {type: response.created, response: *running}}
  - &working {event: {type: response.in_progress}}
  - &cancel {request: POST /v1/responses/resp_1/cancel, response: {json: *running}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created, {<<: *working, repeat: 12, every: 10s}], end: client_closed}
  - {<<: *cancel, at: 2s}
findings:
  - {rule: cancel-not-terminal, severity: violation, cause: still-running, count: 1, route: "POST /v1/responses/{id}/cancel"}
