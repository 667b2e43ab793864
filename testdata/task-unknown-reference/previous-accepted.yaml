about: A task that continues a nonexistent response opens a new session.
exchanges:
  - request: POST /v1/responses
    probe: unknown-previous
    json: {input: Hello, previous_response_id: resp_madeup, metadata: {harness_id: chrn_1}}
    response:
      json: {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null,
             previous_response_id: resp_madeup, metadata: {session_id: hsess_1, harness_id: chrn_1}}
findings:
  - {rule: task-unknown-reference, severity: violation, cause: accepted}
