about: A response that was never stored is not found, and a rate limit comes before the task.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
exchanges:
  - {request: POST /v1/responses, json: {<<: *ask, store: false}, response: {json: {<<: *done, store: false}}}
  - request: POST /v1/responses/resp_1/cancel
    response: {status: 429, headers: {Retry-After: "1"}, json: {error: {type: rate_limit_error, code: rate_limited, message: Slow down.}}}
  - request: POST /v1/responses/resp_1/cancel
    after: 2s
    response: {status: 404, json: {error: {type: invalid_request_error, code: response_not_found, message: No such response.}}}
passes: [error-not-found]
