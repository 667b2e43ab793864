about: The default version is not listed, and serving a listed one is no second fault.
exchanges:
  - request: GET /v1/uhp
    response:
      json:
        object: uhp.discovery
        protocol: uhp
        versions: [2026-08-11]
        default_version: 2026-01-01
        conformance_class: full
        capabilities: {streaming: true, sessions: true, cancellation: true, files_input: true, files_output: true,
          session_listing: true, harness_management: true, session_sharing: true, idempotency: true}
  - request: GET /v1/harnesses
    response: {json: {harnesses: []}}
findings:
  - {rule: discovery-default-version, severity: violation, cause: unlisted}
