about: "Kong times out before the headers of a streamed task."
define:
  - &streaming {input: Explain the failing test, stream: true, metadata: {harness_id: chrn_1}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      status: 504
      at: 20.01s
      headers: {UHP-Version: null, Via: 1.1 kong/3.9.0}
      text: The upstream server is timing out
findings:
  - {rule: error-envelope, severity: violation, cause: gateway-page, blame: intermediary}
