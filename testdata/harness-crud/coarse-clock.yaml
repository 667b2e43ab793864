about: A write, a delete, a new harness under the same id and the reads between them all get one stamp.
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
  - &create
    request: POST /v1/harnesses
    at: 1s
    json: {name: Agent, base: codex}
    response: &found {at: 0s, json: {id: chrn_1, name: Agent, base: codex}}
  - request: DELETE /v1/harnesses/chrn_1
    at: 1s
    response: {at: 0s, json: {id: chrn_1, deleted: true}}
  - request: GET /v1/harnesses/chrn_1
    at: 1s
    response: {at: 0s, status: 404, json: {error: {type: invalid_request_error, code: harness_not_found, message: Refused.}}}
  - *create
  - {request: GET /v1/harnesses/chrn_1, at: 1s, response: *found}
passes: [harness-crud]
