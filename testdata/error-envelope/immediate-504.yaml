about: "nginx answers 504 after 20 ms, which no read timeout explains."
define:
  - &blocking {input: Explain the failing test, metadata: {harness_id: chrn_1}}
exchanges:
  - request: POST /v1/responses
    json: *blocking
    response:
      status: 504
      at: 20ms
      headers: {UHP-Version: null, Server: nginx, Content-Type: text/html}
      text: <h1>504 Gateway Time-out</h1>
findings:
  - {rule: error-envelope, severity: violation, cause: gateway-page, blame: intermediary}
