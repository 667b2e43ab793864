about: An attachment cannot be framed, and other pages outside /v1/ are not evaluated.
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
  - request: GET /v1/containers/cntr_1/files/file_1/content
    response:
      headers: {Content-Type: text/html, X-Content-Type-Options: nosniff, Content-Disposition: attachment; filename=a.html}
      text: <p>Ships</p>
  - request: GET /console
    response: {headers: {Content-Type: text/html}, text: <p>Ships</p>}
findings: []
