about: Unknown fields, and null for an optional one, are fine.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: POST /v1/responses
    json: {<<: *ask, temperature: 0, instructions: null}
    response: {json: *done}
passes: [client-request-shape]
