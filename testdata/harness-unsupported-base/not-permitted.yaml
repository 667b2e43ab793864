about: A caller who may not create harnesses learns nothing about bases.
exchanges:
  - request: POST /v1/harnesses
    probe: unsupported-base
    json: {name: Probe, base: made-up}
    response:
      status: 403
      json: {error: {type: permission_error, code: insufficient_scope, message: Not for this token.}}
unverified: [harness-unsupported-base]
