about: A task completes after its response was deleted.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: POST /v1/responses
    json: *ask
    response: {at: 9s, json: *done}
  - request: DELETE /v1/responses/resp_1
    at: 2s
    response: {json: {id: resp_1, deleted: true}}
passes: [task-delete-cancels]
