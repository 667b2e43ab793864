about: With another key, the same body may be another task.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: POST /v1/responses
    headers: {Idempotency-Key: key-1}
    json: *ask
    response: {status: null, end: client_closed, end_at: 30s}
  - request: POST /v1/responses
    after: 1s
    headers: {Idempotency-Key: key-2}
    json: *ask
    response: {json: *done}
unverified: [client-retry-without-key]
