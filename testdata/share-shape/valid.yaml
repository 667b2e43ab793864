about: A session that is not shared has no link, and a shared one has a relative link.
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
  - request: GET /v1/sessions/sess_1/share
    response: {json: {enabled: false}}
  - request: POST /v1/sessions/sess_1/share
    response: {json: {id: k7, url: "/share/k7"}}
passes: [share-shape]
