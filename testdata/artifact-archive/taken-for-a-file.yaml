about: The word archive is taken for the name of a file.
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
  - request: GET /v1/sessions/sess_1/files
    response: {json: {files: [{id: file_1, container_id: cntr_1, filename: a.txt, bytes: 6}]}}
  - request: GET /v1/sessions/sess_1/files/archive
    response: {status: 404, json: {error: {type: invalid_request_error, code: file_not_found, message: Refused.}}}
findings:
  - {rule: artifact-archive, severity: warning, cause: unavailable}
