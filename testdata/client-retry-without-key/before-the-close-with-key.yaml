about: The retry is observed before the close, and repeats the key.
exchanges:
  - request: POST /v1/responses
    at: 0s
    headers: {Idempotency-Key: key-1}
    json: {input: Hello}
    response: {status: null, end: client_closed, end_at: 3s}
  - request: POST /v1/responses
    at: 2980ms
    headers: {Idempotency-Key: key-1}
    json: {input: Hello}
    response: {status: null, end: client_closed, end_at: 3s}
passes: [client-retry-without-key]
