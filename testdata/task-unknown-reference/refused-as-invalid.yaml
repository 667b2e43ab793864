about: The task is refused, but the client cannot tell that the harness is gone.
exchanges:
  - request: POST /v1/responses
    probe: unknown-harness
    json: {input: Hello, metadata: {harness_id: chrn_madeup}}
    response:
      status: 400
      json: {error: {type: invalid_request_error, code: invalid_input, message: Bad request.}}
findings:
  - {rule: task-unknown-reference, severity: warning, cause: wrong-refusal}
