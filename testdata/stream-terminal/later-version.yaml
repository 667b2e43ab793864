about: A later protocol version does not excuse a missing terminal event.
version: 2031-01-01
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], usage: null, metadata: {session_id: sess_1}}
  - &created {event: {type: response.created, response: *running}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8080
    response:
      stream:
        - *created
findings:
  - {rule: stream-terminal, severity: violation, cause: ended-early, count: 1}
