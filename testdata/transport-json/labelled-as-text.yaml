about: JSON is labelled as plain text.
exchanges:
  - request: GET /v1/harnesses
    response: {headers: {Content-Type: text/plain}, json: {harnesses: []}}
findings:
  - {rule: transport-json, severity: violation, cause: wrong-media-type}
