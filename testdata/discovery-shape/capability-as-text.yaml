about: A capability of the class is a string, which is one fault and not two.
exchanges:
  - request: GET /v1/uhp
    response:
      json:
        object: uhp.discovery
        protocol: uhp
        versions: [2026-08-11]
        default_version: 2026-08-11
        conformance_class: full
        capabilities: {streaming: "yes", sessions: true, cancellation: true, files_input: true, files_output: true,
          session_listing: true, harness_management: true, session_sharing: true, idempotency: true}
findings:
  - {rule: discovery-shape, severity: violation, cause: wrong-type, path: $.capabilities.streaming}
