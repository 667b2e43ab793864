about: Each nonexistent id gets its own 404.
exchanges:
  - request: POST /v1/responses
    probe: unknown-harness
    json: {input: Hello, metadata: {harness_id: chrn_madeup}}
    response:
      status: 404
      json: {error: {type: invalid_request_error, code: harness_not_found, message: No such harness.}}
  - request: POST /v1/responses
    probe: unknown-previous
    json: {input: Hello, previous_response_id: resp_madeup, metadata: {harness_id: chrn_1}}
    response:
      status: 404
      json: {error: {type: invalid_request_error, code: response_not_found, message: No such response.}}
passes: [task-unknown-reference]
