about: A share's link is open, even where it looks like a route of the API.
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
    response: {json: {id: k7, url: "/v1/sessions/k7/turns"}}
  - request: GET /v1/sessions/k7/turns
    headers: {Authorization: null}
    response: {json: {turns: []}}
passes: [share-public]
