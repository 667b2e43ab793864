about: The task is refused for its model.
exchanges:
  - request: POST /v1/responses
    probe: unknown-field
    json: {input: Hello, uhp_probe_unknown_field: true, metadata: {harness_id: chrn_1}}
    response:
      status: 422
      json: {error: {type: invalid_request_error, code: model_unavailable, message: No such model.}}
unverified: [task-unknown-field]
