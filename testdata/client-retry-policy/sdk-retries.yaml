about: An SDK retries twice, half a second apart.
exchanges:
  - request: GET /v1/responses/resp_1
    repeat: 3
    every: 500ms
    response: {status: 503, json: {error: {type: server_error, code: harness_unavailable, message: Refused.}}}
passes: [client-retry-policy]
