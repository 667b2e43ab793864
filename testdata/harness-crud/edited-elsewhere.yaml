about: Minutes later somebody else may have edited the harness.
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
    json: {name: Agent, base: codex, disabled_tools: [Bash, WebSearch]}
    response: {json: {id: chrn_1, name: Agent, base: codex, disabledTools: [WebSearch, Bash]}}
  - request: GET /v1/harnesses/chrn_1
    after: 3m
    response: {json: {id: chrn_1, name: Agent, base: codex, disabledTools: []}}
passes: [harness-crud]
