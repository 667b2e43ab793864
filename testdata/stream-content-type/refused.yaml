about: A refusal of a streaming request is plain JSON.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {status: 429, json: {error: {type: rate_limit_error, code: quota_exhausted, message: No quota left.}}}
passes: [error-envelope]
