# Model-labelled, from the report https://github.com/braintrustdata/terraform-aws-braintrust-data-plane/pull/257
about: "A blocking task takes longer than the origin read timeout of CloudFront."
define:
  - &blocking {input: Explain the failing test, metadata: {harness_id: chrn_1}}
exchanges:
  - request: POST /v1/responses
    json: *blocking
    response:
      status: 504
      at: 60.08s
      headers: {UHP-Version: null, Server: CloudFront, Via: 1.1 0a1b.cloudfront.net (CloudFront), X-Amz-Cf-Id: abc, Content-Type: text/html}
      text: <h1>504 ERROR</h1>
findings:
  - {rule: error-envelope, severity: violation, cause: gateway-page, blame: intermediary}
