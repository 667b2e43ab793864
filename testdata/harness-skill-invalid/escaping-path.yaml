about: A path that leaves the directory is accepted.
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
    json: {name: Agent, base: codex, skills: [{name: style, files: [{path: SKILL.md, content: Hi}, {path: a/../../run.sh, content: x}]}]}
    response: {json: {id: chrn_1, name: Agent, base: codex}}
findings:
  - {rule: harness-skill-invalid, severity: violation, cause: escaping-path}
