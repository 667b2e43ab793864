about: The archive is gone with its session.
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
  - request: DELETE /v1/sessions/sess_1
    response: {status: 204}
  - request: GET /v1/sessions/sess_1/files/archive
    response: {status: 404, json: {error: {type: invalid_request_error, code: session_not_found, message: Refused.}}}
unverified: [artifact-archive]
