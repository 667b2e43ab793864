about: Tools come back in another order and a limit clamped; after the delete it is 404.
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
  - request: POST /v1/harnesses
    json: {name: Agent, base: codex, disabled_tools: [Bash, WebSearch], max_step: 9000}
    response: {json: {id: chrn_1, name: Agent, base: codex, disabledTools: [WebSearch, Bash], maxStep: 500}}
  - request: GET /v1/harnesses/chrn_1
    response: {json: {id: chrn_1, name: Agent, base: codex, disabledTools: [WebSearch, Bash], maxStep: 500}}
  - request: DELETE /v1/harnesses/chrn_1
    response: {json: {id: chrn_1, deleted: true}}
  - request: GET /v1/harnesses/chrn_1
    response: {status: 404, json: {error: {type: invalid_request_error, code: harness_not_found, message: Refused.}}}
passes: [harness-crud]
