about: An endless stream is reported although it never ends.
exchanges:
  - request: GET /v1/harnesses/chrn_1/events
    headers: {Authorization: null}
    response: {stream: [{comment: connected}], end: cut}
findings:
  - {rule: auth-not-enforced, severity: violation, cause: no-credential}
