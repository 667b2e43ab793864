about: A quiet agent sends no keep-alive, and nginx cuts the stream 60 s after its last byte.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &created {event: {type: response.created, response: *running}}
  - &added {event: {type: response.output_item.added, output_index: 0, item: {type: message, id: msg_1, role: assistant, content: []}}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {headers: {Server: nginx}, stream: [*created, {<<: *added, after: 3300ms}], end: reset, end_after: 60010ms}
findings:
  - {rule: stream-keepalive, severity: warning, cause: silence}
  - {rule: stream-terminal, severity: violation, cause: idle-timeout, blame: intermediary}
