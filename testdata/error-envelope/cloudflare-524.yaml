about: Cloudflare gives up on a slow origin. The missing version is no second finding.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
exchanges:
  - request: POST /v1/responses
    json: *ask
    response:
      status: 524
      at: 100s
      headers: {UHP-Version: null, Content-Type: text/html, Server: cloudflare, CF-Ray: 8a1-FRA}
      text: <html><h1>Error</h1></html>
findings:
  - {rule: error-envelope, severity: violation, cause: gateway-page, blame: intermediary}
