about: A task is sent again, without a key, after a 503.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: POST /v1/responses
    json: *ask
    response: {status: 503, json: {error: {type: server_error, code: harness_unavailable, message: Refused.}}}
  - request: POST /v1/responses
    after: 1s
    json: *ask
    response: {json: *done}
findings:
  - {rule: client-retry-without-key, severity: warning, cause: no-key}
