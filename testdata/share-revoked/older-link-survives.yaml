about: Revoking reaches only the newest link.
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
  - request: POST /v1/sessions/sess_1/share
    response: {json: {id: k7, url: "/share/m2"}}
  - request: DELETE /v1/sessions/sess_1/share
    response: {status: 204}
  - request: GET /share/m2
    headers: {Authorization: null}
    response: {status: 404, headers: {UHP-Version: null}, text: Gone.}
  - request: GET /share/k7
    headers: {Authorization: null}
    response: {headers: {UHP-Version: null}, json: {title: Ships, turns: []}}
findings:
  - {rule: share-revoked, severity: violation, cause: after-revoke, count: 1}
