about: A bundle without SKILL.md is refused.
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
    response: {status: 400, json: {error: {type: invalid_request_error, code: invalid_input, message: Refused.}}}
passes: [harness-skill-invalid]
