about: The same task is asked for twice on purpose.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: POST /v1/responses
    json: *ask
    response: {json: *done}
  - request: POST /v1/responses
    json: *ask
    response: {json: {<<: *done, id: resp_2, metadata: {session_id: s2}}}
findings: []
