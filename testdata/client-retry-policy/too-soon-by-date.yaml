about: A retry comes before the date in Retry-After.
define:
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: GET /v1/responses/resp_1
    response: {status: 429, headers: {Date: "Mon, 01 Jun 2026 10:00:00 GMT", Retry-After: "Mon, 01 Jun 2026 10:00:30 GMT"}, json: {error: {type: rate_limit_error, code: rate_limited, message: Refused.}}}
  - request: GET /v1/responses/resp_1
    after: 1s
    response: {json: *done}
findings:
  - {rule: client-retry-policy, severity: warning, cause: too-soon}
