about: The header rules also bind the harness feed.
exchanges:
  - request: GET /v1/harnesses/chrn_1/events
    response: {headers: {Cache-Control: max-age=60}, stream: [{comment: ping}], end: client_closed}
findings:
  - {rule: stream-cache-control, severity: warning, cause: cacheable}
