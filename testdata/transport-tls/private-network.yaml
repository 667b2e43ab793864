about: Plain HTTP on a private network is one warning for all routes.
exchanges:
  - request: GET /v1/harnesses
    host: 10.0.0.5:8080
    response: {json: {harnesses: []}}
  - request: GET /v1/models
    host: 10.0.0.5:8080
    response: {json: {backends: {}}}
findings:
  - {rule: transport-tls, severity: warning, cause: plain-internal, count: 1}
