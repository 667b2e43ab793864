about: A listed version is refused.
exchanges:
  - request: GET /v1/uhp
    response:
      json:
        object: uhp.discovery
        protocol: uhp
        versions: [2026-08-11, 2026-10-19]
        default_version: 2026-08-11
        conformance_class: full
        capabilities: {streaming: true, sessions: true, cancellation: true, files_input: true, files_output: true,
          session_listing: true, harness_management: true, session_sharing: true, idempotency: true}
  - request: GET /v1/harnesses
    headers: {UHP-Version: 2026-10-19}
    response:
      status: 400
      json: {error: {type: invalid_request_error, code: unsupported_protocol_version, message: Refused., detail: {supported: [2026-08-11]}}}
findings:
  - {rule: version-advertised, severity: violation, cause: listed-refused}
