about: The link is opened while the revocation is under way.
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
  - request: DELETE /v1/sessions/sess_1/share
    at: 1s
    response: {status: 204, at: 2s}
  - request: GET /share/k7
    headers: {Authorization: null}
    at: 2s
    response: {headers: {UHP-Version: null}, json: {title: Ships, turns: []}}
findings: []
