about: Discovery was read under another base path, so it may be another server.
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
  - request: GET /other/v1/sessions
    response: {status: 404, json: {error: {type: invalid_request_error, code: acme_no_route, message: Refused.}}}
unverified: [discovery-unserved]
