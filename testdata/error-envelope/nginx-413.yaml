about: nginx refuses a large body itself.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
exchanges:
  - request: POST /v1/responses
    json: *ask
    response:
      status: 413
      headers: {UHP-Version: null, Content-Type: text/html, Server: nginx}
      text: <html><h1>Error</h1></html>
findings:
  - {rule: error-envelope, severity: violation, cause: gateway-page, blame: intermediary}
