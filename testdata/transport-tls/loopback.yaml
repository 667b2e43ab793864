about: Every spelling of loopback is exempt.
exchanges:
  - request: GET /v1/harnesses
    host: localhost:8080
    response: {json: {harnesses: []}}
  - request: GET /v1/harnesses
    host: api.LOCALHOST
    response: {json: {harnesses: []}}
  - request: GET /v1/harnesses
    host: 127.0.0.2
    response: {json: {harnesses: []}}
  - request: GET /v1/harnesses
    host: "[::1]:8080"
    response: {json: {harnesses: []}}
findings: []
