about: Plugin, environment and memory routes need a token too.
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
          session_listing: true, harness_management: true, session_sharing: true, idempotency: true, plugins: true, environments: true, memories: true}
        plugin_schemas: ["https://example.com/plugin.schema.json"]
  - request: GET /v1/harnesses/chrn_1/plugin
    headers: {Authorization: null}
    response: {json: {name: p, skipped: []}}
  - request: GET /v1/environments
    headers: {Authorization: null}
    response: {json: {environments: []}}
  - request: GET /v1/memories
    headers: {Authorization: null}
    response: {json: {data: []}}
findings:
  - {rule: auth-not-enforced, severity: violation, cause: no-credential, count: 3}
