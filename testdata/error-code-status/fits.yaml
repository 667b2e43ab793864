about: Codes come with their statuses, those of later versions too. A cookie is a credential.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
exchanges:
  - request: GET /v1/models
    headers: {Authorization: null, Cookie: sid=abcdefgh}
    response:
      status: 401
      json: {error: {type: authentication_error, code: invalid_credential, message: Bad token.}}
  - request: POST /v1/responses
    json: *ask
    response:
      status: 422
      json: {error: {type: invalid_request_error, code: model_not_available, message: No such model.}}
  - request: GET /v1/environments/packages/check
    probe: conform
    response:
      status: 400
      json: {error: {type: invalid_request_error, code: environment_invalid, message: Bad package.}}
passes: [error-code-status]
