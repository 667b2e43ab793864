about: A share route that is not declared may answer 501.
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
          session_listing: true, harness_management: true, session_sharing: false, idempotency: true}
  - request: POST /v1/sessions/sess_1/share
    probe: conform
    response: {status: 501, json: {error: {type: server_error, code: acme_not_built, message: Refused.}}}
findings: []
