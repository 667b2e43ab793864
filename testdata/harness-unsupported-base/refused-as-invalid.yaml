about: The refusal does not say that the base is at fault.
exchanges:
  - request: POST /v1/harnesses
    probe: unsupported-base
    json: {name: Probe, base: made-up}
    response:
      status: 400
      json: {error: {type: invalid_request_error, code: invalid_input, message: Bad request.}}
findings:
  - {rule: harness-unsupported-base, severity: warning, cause: wrong-refusal}
