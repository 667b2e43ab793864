about: A model that cannot be served is refused.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
exchanges:
  - request: POST /v1/responses
    json: {<<: *ask, model: big}
    response: {status: 422, json: {error: {type: invalid_request_error, code: model_unavailable, message: Refused.}}}
passes: [task-model-substituted]
