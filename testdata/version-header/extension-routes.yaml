about: Plugin, environment and memory routes get the general version, error and download rules.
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
    response: {headers: {UHP-Version: null}, json: {name: p, skipped: []}}
  - request: GET /v1/environments/henv_1
    response: {status: 404, json: {detail: Not Found}}
  - request: POST /v1/memories/mem_1/recall
    json: {query: ships}
    response: {status: 409, json: {error: {type: invalid_request_error, code: memory_not_found, message: Refused.}}}
  - request: GET /v1/environments/henv_1/files/src/a.txt
    response: {text: Hello.}
  - request: GET /v1/memories/mem_1/records/rec_1/content/0
    response: {text: Hello.}
findings:
  - {rule: version-header, severity: violation, cause: missing, count: 1}
  - {rule: error-envelope, severity: violation, cause: no-envelope}
  - {rule: error-code-status, severity: violation, cause: wrong-status}
  - {rule: artifact-nosniff, severity: warning, cause: missing, count: 2}
