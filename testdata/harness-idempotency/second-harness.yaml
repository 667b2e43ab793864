about: A retry makes a second harness.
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
          session_listing: true, harness_management: true, session_sharing: true, idempotency: true, harness_idempotency: true}
  - request: POST /v1/harnesses
    json: {name: Agent, base: codex}
    headers: {Idempotency-Key: k1}
    response: {json: {id: chrn_1, name: Agent, base: codex}}
  - request: POST /v1/harnesses
    json: {name: Agent, base: codex}
    headers: {Idempotency-Key: k1}
    response: {json: {id: chrn_2, name: Agent, base: codex}}
findings:
  - {rule: harness-idempotency, severity: violation, cause: second-harness}
