about: A plain request waits for its task; a background one need not.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
  - &running {<<: *done, status: in_progress}
exchanges:
  - request: POST /v1/responses
    json: *ask
    response: {at: 40s, json: *done}
  - request: POST /v1/responses
    json: {<<: *ask, background: true}
    response: {json: {<<: *running, id: resp_2, metadata: {session_id: s2}}}
passes: [task-blocking-terminal]
