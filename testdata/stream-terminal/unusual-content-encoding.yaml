about: The terminal event is missing under a value that is not a coding, and under raw deflate.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], usage: null, metadata: {session_id: sess_1}}
  - &created {event: {type: response.created, response: *running}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    headers: {Idempotency-Key: a}
    response: {headers: {Content-Encoding: utf-8}, stream: [*created]}
  - request: POST /v1/responses
    json: *streaming
    headers: {Idempotency-Key: b}
    response:
      headers: {Content-Encoding: deflate}
      stream:
        - base64: TY7BCoMwEETvfkXZsxS9aJtfKSVEsxRLTdLs5iDiv3csUnrcx5uZ9U6dOa2kS2IylFlSDMLnMbNT9lST8LtwGNmGMg+cyTT1TyOz0uSPnG1hx+HJo/41gR1d1oG3/fXSd23XoEXUaRG4U7ApxwciAn2Onl+g815XNBXEbndwVufx7j4qUKcY7Hd8PzC+bVtVfQA=
findings:
  - {rule: stream-terminal, severity: violation, cause: ended-early, count: 2}
