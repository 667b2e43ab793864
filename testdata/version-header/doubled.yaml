about: A hop has added the header a second time.
exchanges:
  - request: GET /v1/harnesses
    response: {headers: {UHP-Version: "2026-08-11, 2026-08-11"}, json: {harnesses: []}}
passes: [version-header]
