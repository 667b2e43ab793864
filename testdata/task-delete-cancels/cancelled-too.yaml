about: The client cancelled the task as well.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
  - &running {<<: *done, status: in_progress}
exchanges:
  - request: POST /v1/responses
    json: {<<: *ask, stream: true}
    response:
      stream:
        - {event: {type: response.created, response: *running}}
        - {at: 2500ms, event: {type: response.failed, response: {<<: *done, status: cancelled}}}
  - request: POST /v1/responses/resp_1/cancel
    at: 2s
    response: {json: *running}
  - request: DELETE /v1/responses/resp_1
    response: {json: {id: resp_1, deleted: true}}
findings: []
