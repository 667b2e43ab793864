about: An incomplete task is announced as failed. The status outranks the name.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &created {event: {type: response.created, response: *running}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      stream: [*created, {event: {type: response.failed, response: {<<: *done, status: incomplete, incomplete_details: {reason: max_steps}}}}]
findings:
  - {rule: stream-terminal-response, severity: warning, cause: status-mismatch}
