about: A stale update gets 412 and is applied all the same.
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
  - request: GET /v1/harnesses/chrn_1
    response: {headers: {ETag: '"v1"'}, json: {id: chrn_1, name: Agent, base: codex}}
  - request: PUT /v1/harnesses/chrn_1
    json: {name: Second, base: codex}
    headers: {If-Match: '"v1"'}
    response: {headers: {ETag: '"v2"'}, json: {id: chrn_1, name: Second, base: codex}}
  - request: PUT /v1/harnesses/chrn_1
    json: {name: Third, base: codex}
    headers: {If-Match: '"v1"'}
    response: {status: 412, json: {error: {type: invalid_request_error, code: precondition_failed, message: Refused.}}}
  - request: GET /v1/harnesses/chrn_1
    response: {headers: {ETag: '"v3"'}, json: {id: chrn_1, name: Third, base: codex}}
findings:
  - {rule: harness-if-match, severity: violation, cause: written-anyway}
