about: The cut comes a round time after the last keep-alive too, but the stream had survived such silences.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &created {event: {type: response.created, response: *running}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created, {comment: keep-alive, at: 15s, repeat: 3, every: 15s}], end: reset, end_at: 60002ms}
findings:
  - {rule: stream-terminal, severity: violation, cause: total-deadline}
