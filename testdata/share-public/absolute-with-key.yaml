about: The link is absolute, and its secret is a key in the query.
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
    response: {json: {id: k7, url: "https://app.example.com/view?token=k7k7k7k7"}}
  - request: GET /view?token=k7k7k7k7
    headers: {Authorization: null}
    response: {headers: {UHP-Version: null}, json: {title: Ships, turns: []}}
passes: [share-public]
