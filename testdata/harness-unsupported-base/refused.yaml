about: The base is refused with its own code.
exchanges:
  - request: POST /v1/harnesses
    probe: unsupported-base
    json: {name: Probe, base: made-up}
    response:
      status: 422
      json: {error: {type: invalid_request_error, code: unsupported_base, message: No such base.}}
passes: [harness-unsupported-base]
