about: Equal requests overlap for a second, or are closed together, so none is a retry.
exchanges:
  - request: POST /v1/responses
    at: 0s
    json: {input: Hello}
    response: {status: null, end: client_closed, end_at: 3s}
  - request: POST /v1/responses
    at: 2s
    json: {input: Hello}
    response: {status: null, end: client_closed, end_at: 3s}
  - request: POST /v1/responses
    at: 2900ms
    json: {input: Hello}
    response: {status: null, end: client_closed, end_at: 110ms}
findings: []
