about: A model is listed as available and then replaced.
exchanges:
  - request: GET /v1/harnesses/chrn_1/models
    response: {json: {models: [{id: m, available: true}]}}
  - request: POST /v1/responses
    json: {input: Hello, metadata: {harness_id: chrn_1}, model: m}
    response:
      json:
        id: resp_1
        object: response
        created_at: 1798761600
        status: completed
        model: other
        usage: null
        metadata: {session_id: sess_1, requested_model: m, model_fallback: true}
        output: []
findings:
  - {rule: harness-model-available, severity: warning, cause: replaced}
