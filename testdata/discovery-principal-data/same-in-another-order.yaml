about: Only the order of members and items differs.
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
  - {<<: *open, response: {json: {<<: *doc, a: 1, b: [x, y]}}}
  - {<<: *open, response: {json: {<<: *doc, a: 1, b: [x, y]}}}
  - {<<: *own, response: {json: {<<: *doc, b: [y, x], a: 1}}}
  - {<<: *own, response: {json: {<<: *doc, b: [y, x], a: 1}}}
  - {<<: *open, response: {json: {<<: *doc, a: 1, b: [x, y]}}}
passes: [discovery-principal-data]
