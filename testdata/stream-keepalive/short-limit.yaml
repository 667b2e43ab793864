about: The limit is a setting.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &created {event: {type: response.created, response: *running}}
settings: {max_silence: 1s}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created], end: client_closed, end_after: 1500ms}
findings:
  - {rule: stream-keepalive, severity: warning, cause: silence}
