# Model-labelled, from the report https://github.com/Kilo-Org/kilocode/issues/162
about: "The firewall of Cloudflare rejects a task with its block page."
define:
  - &streaming {input: Explain the failing test, stream: true, metadata: {harness_id: chrn_1}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      status: 403
      at: 30ms
      headers: {UHP-Version: null, Server: cloudflare, CF-Ray: 8d49-AMS, Content-Type: text/html}
      text: <title>Attention Required! | Cloudflare</title>
findings:
  - {rule: error-envelope, severity: violation, cause: gateway-page, blame: intermediary}
