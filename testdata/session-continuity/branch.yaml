about: A branch rightly leaves the session.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
  - &follow {<<: *ask, input: Go on, previous_response_id: resp_1}
  - &second {<<: *done, id: resp_2, previous_response_id: resp_1}
  - &branch {<<: *second, metadata: {session_id: s2, branched_from: resp_1}}
exchanges:
  - request: POST /v1/responses
    json: *ask
    response: {json: *done}
  - request: POST /v1/responses
    json: {<<: *follow, branch: true}
    response: {json: *branch}
findings: []
