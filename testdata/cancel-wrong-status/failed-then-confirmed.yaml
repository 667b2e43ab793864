about: The killed worker ends the task as failed before the cancel is answered with cancelled.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &stopped {<<: *running, status: cancelled, usage: null}
  - &broken {<<: *running, status: failed, usage: null, error: {type: harness_error, code: harness_error, message: Killed.}}
  - &created {event: {type: response.created, response: *running}}
  - &confirm {request: POST /v1/responses/resp_1/cancel, response: {json: *stopped}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created, {event: {type: response.failed, response: *broken}, at: 2200ms}]}
  - {<<: *confirm, at: 2s, response: {at: 400ms, json: *stopped}}
  - {request: GET /v1/responses/resp_1, at: 3s, response: {json: *broken}}
findings:
  - {rule: cancel-wrong-status, severity: violation, cause: failed, count: 1}
unverified: [task-terminal-changed]
