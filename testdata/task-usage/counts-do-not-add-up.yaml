about: Token counts may be zero, and need not add up.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: POST /v1/responses
    json: *ask
    response: {json: {<<: *done, usage: {input_tokens: 0, output_tokens: 5, total_tokens: 9}}}
passes: [task-usage]
