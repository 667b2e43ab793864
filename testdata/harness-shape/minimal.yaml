about: object and createdAt may be absent, an alias names any harness, and a delete may be 204.
exchanges:
  - request: GET /v1/uhp
    response:
      json:
        object: uhp.discovery
        protocol: uhp
        versions: [2026-08-11]
        default_version: 2026-08-11
        conformance_class: full
        capabilities: {streaming: true, sessions: true, cancellation: true, files_input: true, files_output: true,
          session_listing: true, harness_management: true, session_sharing: true, idempotency: true}
  - request: GET /v1/harnesses/chrn_1
    response: {json: {id: chrn_1, name: Agent, base: codex}}
  - request: GET /v1/harnesses/default
    response: {json: {id: chrn_1, name: Agent, base: codex}}
  - request: DELETE /v1/harnesses/chrn_1
    response: {status: 204}
passes: [harness-shape]
