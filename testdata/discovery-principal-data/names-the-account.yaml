about: With a token, discovery names its account.
define:
  - &doc
    object: uhp.discovery
    protocol: uhp
    versions: [2026-08-11]
    default_version: 2026-08-11
    conformance_class: core
    capabilities: {streaming: true, sessions: true, cancellation: true, files_input: false, files_output: false,
      session_listing: false, harness_management: false, session_sharing: false, idempotency: false}
  - &own {request: GET /v1/uhp, probe: discovery}
  - &open {<<: *own, headers: {Authorization: null}}
exchanges:
  - {<<: *open, response: {json: *doc}}
  - {<<: *open, response: {json: *doc}}
  - {<<: *own, response: {json: {<<: *doc, account: a1}}}
  - {<<: *own, response: {json: {<<: *doc, account: a1}}}
  - {<<: *open, response: {json: *doc}}
findings:
  - {rule: discovery-principal-data, severity: violation, cause: differs}
