about: A rate limit does not say when it clears.
exchanges:
  - request: GET /v1/models
    response:
      status: 429
      json: {error: {type: rate_limit_error, code: rate_limited, message: Slow down.}}
findings:
  - {rule: error-retry-after, severity: warning, cause: missing}
