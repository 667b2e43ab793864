about: The type fits, a timeout may come with 504, and a 405 may have any type.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
exchanges:
  - request: GET /v1/models
    response:
      status: 403
      json: {error: {type: permission_error, code: insufficient_scope, message: Not allowed.}}
  - request: POST /v1/responses
    json: *ask
    response:
      status: 504
      json: {error: {type: harness_error, code: timeout, message: Too slow.}}
  - request: PUT /v1/models
    response:
      status: 405
      json: {error: {type: server_error, code: acme_method, message: Not allowed.}}
passes: [error-type-status]
