about: Plain HTTP at a public name is one finding for all routes.
exchanges:
  - request: GET /v1/harnesses
    host: api.example.com
    response: {json: {harnesses: []}}
  - request: GET /v1/models
    host: api.example.com
    response: {json: {backends: {}}}
findings:
  - {rule: transport-tls, severity: violation, cause: plain-public, count: 1}
