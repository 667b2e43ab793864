about: A cookie, a certificate, a vendor's header or a signed URL may authenticate.
exchanges:
  - request: GET /v1/harnesses
    headers: {Authorization: null, Cookie: sid=0123456789}
    response: {json: {harnesses: []}}
  - request: GET /v1/harnesses
    headers: {Authorization: null}
    hidden_credentials: true
    response: {json: {harnesses: []}}
  - request: GET /v1/harnesses
    headers: {Authorization: null, X-Acme-Member: m1}
    response: {json: {harnesses: []}}
  - request: GET /v1/harnesses?grant=abc
    headers: {Authorization: null}
    response: {json: {harnesses: []}}
unverified: [auth-not-enforced]
