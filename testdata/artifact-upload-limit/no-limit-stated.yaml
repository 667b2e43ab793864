about: The refusal does not state the limit.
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
  - request: POST /v1/files
    headers: {Content-Type: multipart/form-data; boundary=b}
    text: "--b\r\nContent-Disposition: form-data; name=file; filename=a.txt\r\n\r\n0123456789\r\n--b--\r\n"
    response: {status: 413, json: {error: {type: invalid_request_error, code: file_too_large, message: Refused.}}}
findings:
  - {rule: artifact-upload-limit, severity: violation, cause: no-limit-stated}
