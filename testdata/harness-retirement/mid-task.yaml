about: A task completes long after its harness was retired.
version: 2026-10-19
exchanges:
  - request: GET /v1/uhp
    response:
      json:
        object: uhp.discovery
        protocol: uhp
        versions: [2026-10-19]
        default_version: 2026-10-19
        conformance_class: full
        capabilities: {streaming: true, sessions: true, cancellation: true, files_input: true, files_output: true,
          session_listing: true, harness_management: true, session_sharing: true, idempotency: true, harness_retirement: true}
  - request: POST /v1/responses
    json: {input: Hello, metadata: {harness_id: chrn_1}}
    at: 1s
    response:
      at: 30s
      json:
        id: resp_1
        object: response
        created_at: 1798761600
        status: completed
        model: m
        usage: null
        metadata: {session_id: sess_1}
        output: []
  - request: DELETE /v1/harnesses/chrn_1
    at: 5s
    response: {json: {id: chrn_1, deleted: true, sessions: retired, restorableUntil: 1799000000}}
findings:
  - {rule: harness-retirement, severity: warning, cause: mid-task}
