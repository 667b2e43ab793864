about: A strict request model refuses the extra field.
exchanges:
  - request: POST /v1/responses
    probe: unknown-field
    json: {input: Hello, uhp_probe_unknown_field: true, metadata: {harness_id: chrn_1}}
    response:
      status: 400
      json: {error: {type: invalid_request_error, code: invalid_input, message: uhp_probe_unknown_field is not allowed.}}
findings:
  - {rule: task-unknown-field, severity: violation, cause: refused}
