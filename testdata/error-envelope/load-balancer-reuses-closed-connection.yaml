# Model-labelled, from the report https://github.com/PublicMapping/districtbuilder/pull/448
about: "An AWS load balancer reuses a connection that the server closed after 5 s, and answers 502 at once."
define:
  - &blocking {input: Explain the failing test, metadata: {harness_id: chrn_1}}
exchanges:
  - request: POST /v1/responses
    json: *blocking
    response:
      status: 502
      at: 4ms
      headers: {UHP-Version: null, Server: awselb/2.0, Content-Type: text/html}
      text: <h1>502 Bad Gateway</h1>
findings:
  - {rule: error-envelope, severity: violation, cause: gateway-page, blame: intermediary}
