about: A 404 for an id says nothing about the route.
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
  - request: GET /v1/sessions/sess_9/files
    response: {status: 404, json: {error: {type: invalid_request_error, code: session_not_found, message: Refused.}}}
  - request: GET /v1/sessions
    response: {json: {sessions: [], next_cursor: null}}
passes: [discovery-unserved]
