about: HTTP/1.1 and HTTP/2 are both fine.
exchanges:
  - request: GET /v1/harnesses
    response: {json: {harnesses: []}}
  - request: GET /v1/harnesses
    protocol: HTTP/2.0
    response: {json: {harnesses: []}}
passes: [transport-http-version]
