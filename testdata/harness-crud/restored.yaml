about: A retired harness may have been restored.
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
  - request: DELETE /v1/harnesses/chrn_1
    response: {json: {id: chrn_1, deleted: true, sessions: retired, restorableUntil: 1799000000}}
  - request: GET /v1/harnesses/chrn_1
    after: 1m
    response: {json: {id: chrn_1, name: Agent, base: codex}}
unverified: [harness-crud]
