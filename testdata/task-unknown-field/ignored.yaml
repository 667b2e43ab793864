about: The extra field is ignored.
exchanges:
  - request: POST /v1/responses
    probe: unknown-field
    json: {input: Hello, uhp_probe_unknown_field: true, metadata: {harness_id: chrn_1}}
    response:
      json: {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null,
             metadata: {session_id: hsess_1, harness_id: chrn_1, ignored_fields: [uhp_probe_unknown_field]}}
passes: [task-unknown-field]
