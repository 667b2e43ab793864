about: The retry is observed 20 ms before the close of the attempt that timed out.
exchanges:
  - request: POST /v1/responses
    at: 0s
    json: {input: Hello}
    response: {status: null, end: client_closed, end_at: 3s}
  - request: POST /v1/responses
    at: 2980ms
    json: {input: Hello}
    response: {status: null, end: client_closed, end_at: 3s}
findings:
  - {rule: client-retry-without-key, severity: warning, cause: no-key, count: 1}
