about: A task is refused for the size of its history.
version: 2026-10-19
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
exchanges:
  - request: GET /v1/uhp
    response:
      json:
        {object: uhp.discovery, protocol: uhp, versions: [2026-10-19], default_version: 2026-10-19, conformance_class: full, capabilities: {
          streaming: true, sessions: true, cancellation: true, files_input: true, files_output: true,
          session_listing: true, harness_management: true, session_sharing: true, idempotency: true, input_history: true}}
  - request: POST /v1/responses
    json: {<<: *ask, input: [{role: user, content: a}, {role: assistant, content: b}, {role: user, content: c}, {role: assistant, content: d}, {role: user, content: e}]}
    response: {status: 413, json: {error: {type: invalid_request_error, code: acme_history_too_long, message: Refused.}}}
findings:
  - {rule: task-history, severity: warning, cause: refused-for-size}
