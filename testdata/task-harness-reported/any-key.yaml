about: Any key of metadata may name the default harness.
define:
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: POST /v1/responses
    json: {input: Hello}
    response: {json: {<<: *done, metadata: {session_id: s1, agent: chrn_1}}}
passes: [task-harness-reported]
