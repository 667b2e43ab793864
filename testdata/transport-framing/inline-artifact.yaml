about: An HTML file is shown inline, without scripts but frameable.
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
      headers:
        Content-Type: text/html
        X-Content-Type-Options: nosniff
        Content-Disposition: inline; filename=a.html
        Content-Security-Policy: sandbox
      text: <p>Ships</p>
findings:
  - {rule: transport-framing, severity: warning, cause: frameable}
