about: Preflights, HEAD, 304 and paths outside the protocol need no envelope.
exchanges:
  - request: OPTIONS /v1/responses
    response:
      status: 405
  - request: HEAD /v1/models
    response:
      status: 405
  - request: GET /v1/models
    response:
      status: 304
  - request: GET /favicon.ico
    response:
      status: 404
      text: not found
passes: [version-header]
