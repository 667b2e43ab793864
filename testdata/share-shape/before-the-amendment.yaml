about: A server of the first version may predate the shape.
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
  - request: POST /v1/sessions/sess_1/share
    response: {json: {enabled: true, token: k7}}
findings:
  - {rule: share-shape, severity: warning, cause: missing-field}
