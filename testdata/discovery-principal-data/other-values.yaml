about: A value depends on the token, as it might behind a balancer that routes by it.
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
  - {<<: *open, response: {json: {<<: *doc, zone: a}}}
  - {<<: *open, response: {json: {<<: *doc, zone: a}}}
  - {<<: *own, response: {json: {<<: *doc, zone: b}}}
  - {<<: *own, response: {json: {<<: *doc, zone: b}}}
  - {<<: *open, response: {json: {<<: *doc, zone: a}}}
findings:
  - {rule: discovery-principal-data, severity: warning, cause: differs}
