about: A PDF, both errors, and a file that does not exist.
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
      text: "%PDF-1.7"
  - request: GET /v1/containers/cntr_1/files/file_1/pdf
    response: {status: 404, json: {error: {type: invalid_request_error, code: file_not_found, message: Refused.}}}
  - request: GET /v1/containers/cntr_1/files/file_2/pdf
    response: {status: 502, json: {error: {type: server_error, code: preview_failed, message: Refused.}}}
  - request: GET /v1/containers/cntr_1/files/file_3/pdf
    response: {status: 501, json: {error: {type: server_error, code: preview_unavailable, message: Refused.}}}
passes: [artifact-preview]
