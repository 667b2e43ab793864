about: Discovery is served without a token, which is no lapse of authentication.
exchanges:
  - request: GET /v1/uhp
    headers: {Authorization: null}
    response:
      json:
        object: uhp.discovery
        protocol: uhp
        versions: [2026-08-11]
        default_version: 2026-08-11
        conformance_class: full
        capabilities: {streaming: true, sessions: true, cancellation: true, files_input: true, files_output: true,
          session_listing: true, harness_management: true, session_sharing: true, idempotency: true}
passes: [discovery-public]
