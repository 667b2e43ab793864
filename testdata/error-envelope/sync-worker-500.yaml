about: "gunicorn aborts a sync worker during a blocking task, and its error page has no Server header."
define:
  - &blocking {input: Explain the failing test, metadata: {harness_id: chrn_1}}
exchanges:
  - request: POST /v1/responses
    json: *blocking
    response:
      status: 500
      at: 30.4s
      headers: {UHP-Version: null, Content-Type: text/html}
      text: <html><body><h1><p>Internal Server Error</p></h1></body></html>
findings:
  - {rule: error-envelope, severity: violation, cause: not-json, blame: upstream}
  - {rule: version-header, severity: violation, cause: missing, blame: upstream}
