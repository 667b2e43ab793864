about: A clock in the document ticks just as the token is added.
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
  - {<<: *open, response: {json: {<<: *doc, now: 1}}}
  - {<<: *open, response: {json: {<<: *doc, now: 1}}}
  - {<<: *own, response: {json: {<<: *doc, now: 2}}}
  - {<<: *own, response: {json: {<<: *doc, now: 2}}}
  - {<<: *open, response: {json: {<<: *doc, now: 2}}}
unverified: [discovery-principal-data]
