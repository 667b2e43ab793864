about: Session listing is declared and answers 501.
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
  - request: GET /v1/sessions/sess_1
    response: {status: 501, json: {error: {type: server_error, code: acme_not_built, message: Refused.}}}
findings:
  - {rule: discovery-unserved, severity: violation, cause: no-route}
