about: The response went with its session, not with the harness.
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
  - request: POST /v1/responses
    json: {input: Hello, metadata: {harness_id: chrn_1}}
    response:
      json:
        id: resp_1
        object: response
        created_at: 1798761600
        status: completed
        model: m
        usage: null
        metadata: {session_id: sess_1}
        output: []
  - request: DELETE /v1/harnesses/chrn_1
    response: {json: {id: chrn_1, deleted: true}}
  - request: DELETE /v1/sessions/sess_1
    response: {status: 204}
  - request: GET /v1/responses/resp_1
    response: {status: 404, json: {error: {type: invalid_request_error, code: response_not_found, message: Refused.}}}
findings: []
