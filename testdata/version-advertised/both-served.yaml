about: The default and the other listed version are both served.
exchanges:
  - request: GET /v1/uhp
    response:
      json:
        object: uhp.discovery
        protocol: uhp
        versions: [2026-08-11, 2026-10-19]
        default_version: 2026-08-11
        conformance_class: full
        capabilities: {streaming: true, sessions: true, cancellation: true, files_input: true, files_output: true,
          session_listing: true, harness_management: true, session_sharing: true, idempotency: true}
  - request: GET /v1/harnesses
    response: {json: {harnesses: []}}
  - request: GET /v1/harnesses
    headers: {UHP-Version: 2026-10-19}
    response: {headers: {UHP-Version: 2026-10-19}, json: {harnesses: []}}
passes: [version-advertised]
