about: A retry waits out Retry-After.
define:
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: GET /v1/responses/resp_1
    response: {status: 429, headers: {Retry-After: "10"}, json: {error: {type: rate_limit_error, code: rate_limited, message: Refused.}}}
  - request: GET /v1/responses/resp_1
    after: 10s
    response: {json: *done}
passes: [client-retry-policy]
