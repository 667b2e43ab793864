about: "A Next.js rewrite times out after 30 s, and writes a 500 without a Content-Type."
define:
  - &blocking {input: Explain the failing test, metadata: {harness_id: chrn_1}}
exchanges:
  - request: POST /v1/responses
    json: *blocking
    response:
      status: 500
      at: 30.02s
      headers: {UHP-Version: null, Content-Type: null}
      text: Internal Server Error
findings:
  - {rule: error-envelope, severity: violation, cause: gateway-page, blame: intermediary}
