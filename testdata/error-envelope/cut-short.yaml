about: An error whose body was cut, or cannot be decoded, is not evaluated; nor is the proxy's own 502.
exchanges:
  - request: GET /v1/models
    response:
      status: 500
      headers: {Content-Type: application/json}
      text: '{"error": {'
      end: reset
  - request: GET /v1/responses/resp_1
    response:
      status: 500
      headers: {Content-Type: application/json, Content-Encoding: gzip}
      text: this is not gzip
  - request: GET /v1/harnesses
    response:
      status: null
      end: unreachable
findings:
  - {rule: transport-content-encoding, severity: violation, cause: mislabelled}
unverified: [error-envelope]
