about: Retry-After may be a date, and a spent quota needs none.
exchanges:
  - request: GET /v1/models
    response:
      status: 429
      headers: {Retry-After: "Fri, 01 Jan 2027 00:00:01 GMT"}
      json: {error: {type: rate_limit_error, code: rate_limited, message: Slow down.}}
  - request: GET /v1/responses/resp_1
    after: 5s
    response:
      status: 429
      json: {error: {type: rate_limit_error, code: quota_exhausted, message: No quota left.}}
passes: [error-retry-after]
