about: "The server's own HTML 403 passes Cloudflare, which adds its cache status."
define:
  - &blocking {input: Explain the failing test, metadata: {harness_id: chrn_1}}
exchanges:
  - request: POST /v1/responses
    json: *blocking
    response:
      status: 403
      at: 30ms
      headers: {UHP-Version: null, Server: cloudflare, CF-Ray: 8d49-AMS, CF-Cache-Status: DYNAMIC, Content-Type: text/html}
      text: <h1>Forbidden</h1>
findings:
  - {rule: error-envelope, severity: violation, cause: not-json, blame: upstream}
  - {rule: version-header, severity: violation, cause: missing, blame: upstream}
