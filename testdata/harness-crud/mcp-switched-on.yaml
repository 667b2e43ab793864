about: A disabled MCP server comes back enabled.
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
    json: {name: Agent, base: codex, mcp_servers: [{name: docs, url: "https://example.com/mcp", enabled: false}]}
    response:
      json: {id: chrn_1, name: Agent, base: codex, mcpServers: [{name: docs, url: "https://example.com/mcp", enabled: true}]}
findings:
  - {rule: harness-crud, severity: warning, cause: setting-changed}
