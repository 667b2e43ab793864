about: An SDK sends null for what was not set, and the server fails for a reason of its own, without a code.
exchanges:
  - request: POST /v1/responses
    json: {input: Hello, model: null, stream: null, metadata: {harness_id: chrn_1}}
    response: {status: 500, json: {error: {type: server_error, message: Something went wrong.}}}
findings:
  - {rule: error-envelope, severity: violation, cause: missing-field}
