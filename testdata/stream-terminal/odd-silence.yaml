about: The cut comes a few seconds into a silence, at no round moment. A crash fits too, so the hop is not blamed.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &created {event: {type: response.created, response: *running}}
  - &added {event: {type: response.output_item.added, output_index: 0, item: {type: message, id: msg_1, role: assistant, content: []}}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {headers: {Via: 1.1 Caddy}, stream: [*created, *added], end: reset, end_after: 7400ms}
findings:
  - {rule: stream-terminal, severity: violation, cause: idle-timeout, blame: upstream}
