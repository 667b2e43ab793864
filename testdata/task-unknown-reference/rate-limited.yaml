about: A rate limit says nothing about the id.
exchanges:
  - request: POST /v1/responses
    probe: unknown-harness
    json: {input: Hello, metadata: {harness_id: chrn_madeup}}
    response:
      status: 429
      headers: {Retry-After: "1"}
      json: {error: {type: rate_limit_error, code: rate_limited, message: Slow down.}}
unverified: [task-unknown-reference]
