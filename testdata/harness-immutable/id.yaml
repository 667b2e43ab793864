about: An update returns a new id.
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
  - request: PUT /v1/harnesses/chrn_1
    json: {name: Agent, base: codex}
    response: {json: {id: chrn_2, name: Agent, base: codex}}
findings:
  - {rule: harness-immutable, severity: violation, cause: other-id}
