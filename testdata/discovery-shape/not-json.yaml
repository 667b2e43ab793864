about: The body is cut off in the middle.
exchanges:
  - request: GET /v1/uhp
    response: {headers: {Content-Type: application/json}, text: '{"object":'}
findings:
  - {rule: discovery-shape, severity: violation, cause: not-json}
