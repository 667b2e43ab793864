about: The skill is refused under the wrong status, which is a fault of another rule.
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
    json: {name: Agent, base: codex, skills: [{name: style, files: [{path: notes.md, content: Hi}]}]}
    response: {json: {error: {type: invalid_request_error, code: invalid_input, message: Refused.}}}
findings:
  - {rule: error-in-200, severity: violation, cause: envelope-in-2xx}
