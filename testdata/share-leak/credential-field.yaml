about: The view has a filled api_key.
version: 2026-10-19
exchanges:
  - request: GET /v1/uhp
    response:
      json:
        object: uhp.discovery
        protocol: uhp
        versions: [2026-10-19]
        default_version: 2026-10-19
        conformance_class: full
        capabilities: {streaming: true, sessions: true, cancellation: true, files_input: true, files_output: true,
          session_listing: true, harness_management: true, session_sharing: true, idempotency: true}
  - request: POST /v1/sessions/sess_1/share
    response: {json: {id: k7, url: "/share/k7"}}
  - request: GET /share/k7
    headers: {Authorization: null}
    response: {json: {harness: {api_key: not-a-real-provider-key}}}
findings:
  - {rule: share-leak, severity: warning, cause: credential-field}
