about: A client speaks HTTP/1.0, which is one warning for all routes.
exchanges:
  - request: GET /v1/harnesses
    protocol: HTTP/1.0
    response: {json: {harnesses: []}}
  - request: GET /v1/models
    protocol: HTTP/1.0
    response: {json: {backends: {}}}
findings:
  - {rule: transport-http-version, severity: warning, cause: http-1.0, blame: client, count: 1}
