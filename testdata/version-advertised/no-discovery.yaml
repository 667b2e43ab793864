about: Without discovery nothing was advertised.
exchanges:
  - request: GET /v1/harnesses
    headers: {UHP-Version: 2026-08-11}
    response: {json: {harnesses: []}}
unverified: [version-advertised]
