about: An imported turn follows one that ran.
version: 2026-10-19
define:
  - &turn {id: resp_1, status: completed, created_at: 1798761600, completed_at: 1798761600}
exchanges:
  - request: GET /v1/uhp
    response:
      json:
        {object: uhp.discovery, protocol: uhp, versions: [2026-10-19], default_version: 2026-10-19, conformance_class: full, capabilities: {
          streaming: true, sessions: true, cancellation: true, files_input: true, files_output: true,
          session_listing: true, harness_management: true, session_sharing: true, idempotency: true, input_history: true}}
  - request: GET /v1/sessions/s1/turns
    response: {json: {turns: [*turn, {<<: *turn, id: resp_a, imported: true}]}}
findings:
  - {rule: task-history, severity: violation, cause: not-first}
