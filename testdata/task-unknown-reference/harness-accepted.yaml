about: A task for a nonexistent harness runs on the default one.
exchanges:
  - request: POST /v1/responses
    probe: unknown-harness
    json: {input: Hello, metadata: {harness_id: chrn_madeup}}
    response:
      json: {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null,
             metadata: {session_id: hsess_1, harness_id: chrn_1}}
findings:
  - {rule: task-unknown-reference, severity: violation, cause: accepted}
