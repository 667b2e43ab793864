about: A model is listed as available and then refused.
exchanges:
  - request: GET /v1/harnesses/chrn_1/models
    response: {json: {models: [{id: m, available: true}]}}
  - request: POST /v1/responses
    json: {input: Hello, metadata: {harness_id: chrn_1}, model: m}
    response: {status: 422, json: {error: {type: invalid_request_error, code: model_unavailable, message: Refused.}}}
findings:
  - {rule: harness-model-available, severity: warning, cause: refused}
