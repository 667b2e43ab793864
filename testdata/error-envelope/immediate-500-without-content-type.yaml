about: "The same 500 comes at once, so it may be the server's."
define:
  - &blocking {input: Explain the failing test, metadata: {harness_id: chrn_1}}
exchanges:
  - request: POST /v1/responses
    json: *blocking
    response:
      status: 500
      at: 40ms
      headers: {UHP-Version: null, Content-Type: null}
      text: Internal Server Error
findings:
  - {rule: error-envelope, severity: violation, cause: not-json, blame: upstream}
  - {rule: version-header, severity: violation, cause: missing, blame: upstream}
