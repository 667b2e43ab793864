about: Sessions are retired by a server that does not declare it.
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
          session_listing: true, harness_management: true, session_sharing: true, idempotency: true}
  - request: DELETE /v1/harnesses/chrn_1
    response: {json: {id: chrn_1, deleted: true, sessions: retired, restorableUntil: 1799000000}}
findings:
  - {rule: harness-history-kept, severity: violation, cause: retired-undeclared}
