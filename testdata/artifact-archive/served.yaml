about: The archive is served.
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
  - request: GET /v1/sessions/sess_1/files/archive
    response:
      headers: {Content-Type: application/zip, X-Content-Type-Options: nosniff, Content-Disposition: attachment; filename=files.zip}
      text: PK
passes: [artifact-archive]
