about: A probe finds the task cancelled within seconds of the disconnect.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &stopped {<<: *running, status: cancelled, usage: null}
  - &created {event: {type: response.created, response: *running}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created], end: client_closed, end_after: 1s}
  - {request: GET /v1/responses/resp_1, probe: follow-up, after: 2s, response: {json: *stopped}}
findings:
  - {rule: stream-disconnect, severity: violation, cause: cancelled-on-disconnect}
