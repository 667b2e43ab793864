about: A finished task that is older than its request may be a replay.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: POST /v1/responses
    headers: {Idempotency-Key: key-1}
    at: 1m
    json: {<<: *ask, background: true}
    response: {headers: {Date: "Fri, 01 Jan 2027 00:01:00 GMT"}, json: *done}
unverified: [task-background]
