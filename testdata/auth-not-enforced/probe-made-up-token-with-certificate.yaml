about: A client certificate may have authenticated the probe.
exchanges:
  - request: GET /v1/harnesses
    probe: made-up-token
    hidden_credentials: true
    response: {json: {harnesses: []}}
unverified: [auth-not-enforced]
