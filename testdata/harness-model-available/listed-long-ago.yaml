about: Availability may have changed in five minutes.
exchanges:
  - request: GET /v1/harnesses/chrn_1/models
    response: {json: {models: [{id: m, available: true}]}}
  - request: POST /v1/responses
    json: {input: Hello, metadata: {harness_id: chrn_1}, model: m}
    after: 5m
    response: {status: 422, json: {error: {type: invalid_request_error, code: model_unavailable, message: Refused.}}}
findings: []
