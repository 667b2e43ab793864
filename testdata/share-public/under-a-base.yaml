about: A relative link resolves against the base path; at the root it is not evaluated.
version: 2026-10-19
exchanges:
  - request: GET /api/v1/uhp
    response:
      json:
        object: uhp.discovery
        protocol: uhp
        versions: [2026-10-19]
        default_version: 2026-10-19
        conformance_class: full
        capabilities: {streaming: true, sessions: true, cancellation: true, files_input: true, files_output: true,
          session_listing: true, harness_management: true, session_sharing: true, idempotency: true}
  - request: POST /api/v1/sessions/sess_1/share
    response: {json: {id: k7, url: "/share/k7"}}
  - request: GET /share/k7
    headers: {Authorization: null}
    response: {status: 404, headers: {UHP-Version: null}, text: Gone.}
  - request: GET /api/share/k7
    headers: {Authorization: null}
    response: {headers: {UHP-Version: null}, json: {title: Ships, turns: []}}
passes: [share-public]
