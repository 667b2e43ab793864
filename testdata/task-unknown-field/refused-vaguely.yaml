about: The refusal does not say what was invalid, so it may be something else.
exchanges:
  - request: POST /v1/responses
    probe: unknown-field
    json: {input: Hello, uhp_probe_unknown_field: true, metadata: {harness_id: chrn_1}}
    response:
      status: 400
      json: {error: {type: invalid_request_error, code: invalid_input, message: Bad request.}}
findings:
  - {rule: task-unknown-field, severity: warning, cause: refused}
