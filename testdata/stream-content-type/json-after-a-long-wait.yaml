about: The server ignores stream and answers when the task ends, which also explains the silence.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
exchanges:
  - {request: POST /v1/responses, json: *streaming, response: {at: 40s, json: *done}}
findings:
  - {rule: stream-content-type, severity: violation, cause: wrong-type}
unverified: [stream-keepalive]
