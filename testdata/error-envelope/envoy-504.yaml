about: Envoy's route timeout passes before the server answers.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
exchanges:
  - request: POST /v1/responses
    json: *ask
    response:
      status: 504
      at: 15006ms
      headers: {UHP-Version: null, Server: envoy}
      text: upstream request timeout
findings:
  - {rule: error-envelope, severity: violation, cause: gateway-page, blame: intermediary}
