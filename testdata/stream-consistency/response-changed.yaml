about: A progress event has a new response id, or the terminal event a new session id.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], usage: null, metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed}
  - &created {event: {type: response.created, response: *running}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8080
    response:
      stream:
        - *created
        - event: {type: response.in_progress, response: {<<: *running, id: resp_2}}
        - event: {type: response.completed, response: *done}
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8081
    response:
      stream:
        - *created
        - event: {type: response.completed, response: {<<: *done, metadata: {session_id: sess_2}}}
findings:
  - {rule: stream-consistency, severity: warning, cause: response-changed, count: 2}
