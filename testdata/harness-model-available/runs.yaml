about: The listed model runs.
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
        model: m
        usage: null
        metadata: {session_id: sess_1}
        output: []
passes: [harness-model-available]
