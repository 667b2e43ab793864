about: TLS ended at a hop further out.
exchanges:
  - request: GET /v1/harnesses
    host: api.example.com
    headers: {X-Forwarded-Proto: https}
    response: {json: {harnesses: []}}
findings:
  - {rule: transport-tls, severity: warning, cause: plain-internal}
