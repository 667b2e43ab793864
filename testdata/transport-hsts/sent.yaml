about: The header is sent.
exchanges:
  - request: GET /v1/harnesses
    scheme: https
    host: api.example.com
    response: {headers: {Strict-Transport-Security: max-age=31536000}, json: {harnesses: []}}
passes: [transport-hsts]
