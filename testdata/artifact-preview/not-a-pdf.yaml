about: The preview is the original text under the type of a PDF.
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
  - request: GET /v1/containers/cntr_1/files/file_1/pdf
    response:
      headers: {Content-Type: application/pdf, X-Content-Type-Options: nosniff, Content-Disposition: attachment; filename=a.pdf}
      text: Hello.
findings:
  - {rule: artifact-preview, severity: violation, cause: not-a-pdf}
