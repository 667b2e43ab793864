about: The header is missing, which is one warning for all routes.
exchanges:
  - request: GET /v1/harnesses
    scheme: https
    host: api.example.com
    response: {json: {harnesses: []}}
  - request: GET /v1/models
    scheme: https
    host: api.example.com
    response: {json: {backends: {}}}
findings:
  - {rule: transport-hsts, severity: warning, cause: missing, count: 1}
