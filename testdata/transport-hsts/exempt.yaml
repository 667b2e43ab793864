about: Loopback and bare addresses need none.
exchanges:
  - request: GET /v1/harnesses
    scheme: https
    host: localhost:8443
    response: {json: {harnesses: []}}
  - request: GET /v1/harnesses
    scheme: https
    host: 10.0.0.5
    response: {json: {harnesses: []}}
findings: []
