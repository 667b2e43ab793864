about: A gateway writes its timeout in JSON, as a server might too. It is still one finding.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
exchanges:
  - request: POST /v1/responses
    json: *ask
    response:
      status: 504
      at: 29s
      headers: {UHP-Version: null, X-Amzn-RequestId: a1, x-amz-apigw-id: a2}
      json: {message: Endpoint request timed out}
findings:
  - {rule: error-envelope, severity: violation, cause: gateway-page, blame: upstream}
