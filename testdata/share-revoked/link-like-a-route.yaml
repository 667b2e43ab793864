about: A revoked link that looks like a route of the API is not found.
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
  - request: DELETE /v1/sessions/sess_1/share
    response: {status: 204}
  - request: GET /v1/sessions/k7/turns
    headers: {Authorization: null}
    response: {status: 404, json: {error: {type: invalid_request_error, code: session_not_found, message: Refused.}}}
passes: [share-revoked]
