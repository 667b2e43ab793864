about: A buffer holds the headers and then the events past the limit, and its finding replaces the warning of silence.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &created {event: {type: response.created, response: *running}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      at: 40s
      stream:
        - {<<: *created, after: 40s}
        - {event: {type: response.in_progress}, after: 0s}
        - {event: {type: response.completed, response: {<<: *running, status: completed, usage: null}}, after: 0s}
findings:
  - {rule: stream-buffered, severity: violation, cause: whole-body}
unverified: [stream-keepalive]
