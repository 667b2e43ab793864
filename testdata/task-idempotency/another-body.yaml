about: A key with another body is not known to be a retry.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
exchanges:
  - request: GET /v1/uhp
    response:
      json:
        {object: uhp.discovery, protocol: uhp, versions: [2026-08-11], default_version: 2026-08-11, conformance_class: full, capabilities: {
          streaming: true, sessions: true, cancellation: true, files_input: true, files_output: true,
          session_listing: true, harness_management: true, session_sharing: true, idempotency: true}}
  - request: POST /v1/responses
    headers: {Idempotency-Key: key-1}
    json: *ask
    response: {json: *done}
  - request: POST /v1/responses
    headers: {Idempotency-Key: key-1}
    json: {<<: *ask, input: Other}
    response: {status: 409, json: {error: {type: invalid_request_error, code: idempotency_key_reused, message: Refused.}}}
unverified: [task-idempotency]
