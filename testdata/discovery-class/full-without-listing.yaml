about: Class full has session_listing off.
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
          session_listing: false, harness_management: true, session_sharing: true, idempotency: true}
findings:
  - {rule: discovery-class, severity: violation, cause: capability-off}
