about: With a grace of one second, two more seconds of events are a violation.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &created {event: {type: response.created, response: *running}}
  - &working {event: {type: response.in_progress}}
  - &completed {event: {type: response.completed, response: *done}}
  - &cancel {request: POST /v1/responses/resp_1/cancel, response: {json: *running}}
settings: {cancel_grace: 1s}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created, {<<: *working, repeat: 25, every: 100ms}, *completed]}
  - {<<: *cancel, at: 500ms}
findings:
  - {rule: cancel-not-terminal, severity: violation, cause: still-running, count: 1}
