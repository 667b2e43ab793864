about: Plain HTTP only redirects to TLS.
exchanges:
  - request: GET /v1/harnesses
    host: api.example.com
    response: {status: 308, headers: {UHP-Version: null}}
  - request: GET /v1/harnesses
    scheme: https
    host: api.example.com
    response: {headers: {Strict-Transport-Security: max-age=31536000}, json: {harnesses: []}}
passes: [transport-tls]
