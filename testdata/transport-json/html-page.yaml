about: A fallback page stands in for the list, which is one fault and not three.
exchanges:
  - request: GET /v1/harnesses
    response: {headers: {Content-Type: text/html}, text: <p>Ships</p>}
findings:
  - {rule: transport-json, severity: violation, cause: wrong-media-type}
