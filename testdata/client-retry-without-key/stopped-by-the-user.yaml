about: The user leaves a flowing stream, and asks again.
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
      end: client_closed
  - request: POST /v1/responses
    after: 1s
    json: {<<: *ask, stream: true}
    response:
      stream:
        - {event: {type: response.created, response: {<<: *done, id: resp_2, status: in_progress, metadata: {session_id: s2}}}}
        - {event: {type: response.completed, response: {<<: *done, id: resp_2, metadata: {session_id: s2}}}}
findings: []
