about: In a redacted recording, a path in a message may be the prompt's own.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &broken {<<: *running, status: failed, usage: null, error: {type: harness_error, code: harness_error, message: The harness exited.}}
  - &created {event: {type: response.created, response: *running}}
  - &failed {event: {type: response.failed, response: *broken}}
exchanges:
  - request: POST /v1/responses
    masked: true
    json: {<<: *streaming, input: xxxx /xxx/xxxx.xxxx}
    response:
      stream: [*created, {event: {type: error, code: harness_error, message: Cannot open /etc/acme.conf}}, *failed]
unverified: [error-leak]
