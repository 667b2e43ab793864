about: A buffering nginx gives up on a quiet server after 20 s, and lets go of what it held as it cuts.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &created {event: {type: response.created, response: *running}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {at: 20010ms, headers: {Server: nginx}, stream: [{<<: *created, after: 0s}], end: reset, end_after: 1ms}
findings:
  - {rule: stream-terminal, severity: violation, cause: idle-timeout, blame: intermediary}
