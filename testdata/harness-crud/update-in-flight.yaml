about: A read overlaps an update that clears the tools.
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
  - request: PUT /v1/harnesses/chrn_1
    json: {name: Agent, base: codex}
    at: 1s
    response: {at: 2s, json: {id: chrn_1, name: Agent, base: codex, disabledTools: []}}
  - request: GET /v1/harnesses/chrn_1
    at: 2s
    response: {json: {id: chrn_1, name: Agent, base: codex, disabledTools: []}}
passes: [harness-crud]
