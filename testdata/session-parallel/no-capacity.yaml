about: A server may be out of capacity.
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
        - {event: {type: response.completed, response: *done}, after: 5s}
  - request: POST /v1/responses
    at: 1s
    json: {<<: *ask, input: Other}
    response: {status: 503, json: {error: {type: server_error, code: harness_unavailable, message: Refused.}}}
findings: []
