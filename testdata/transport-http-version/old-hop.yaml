about: A reverse proxy forwards over HTTP/1.0.
exchanges:
  - request: GET /v1/harnesses
    protocol: HTTP/1.0
    headers: {X-Forwarded-For: 192.0.2.1}
    response: {json: {harnesses: []}}
findings:
  - {rule: transport-http-version, severity: warning, cause: http-1.0, blame: intermediary}
