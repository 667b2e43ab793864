about: Both lists, without the deprecated fallback.
exchanges:
  - request: GET /v1/models
    response: {json: {backends: {codex: {default: m, models: [{id: m, available: false}]}}}}
  - request: GET /v1/harnesses/chrn_1/models
    response: {json: {models: [{id: m, available: true}]}}
passes: [harness-models-shape]
