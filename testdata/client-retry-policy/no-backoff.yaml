about: A failing read is repeated without a pause.
exchanges:
  - request: GET /v1/responses/resp_1
    repeat: 12
    every: 20ms
    response: {status: 503, json: {error: {type: server_error, code: harness_unavailable, message: Refused.}}}
findings:
  - {rule: client-retry-policy, severity: warning, cause: no-backoff}
