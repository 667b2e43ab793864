about: An update drops the skill, which is reported once.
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
  - request: PUT /v1/harnesses/chrn_1
    json: {name: Agent, base: codex, skills: [{name: style, files: [{path: SKILL.md, content: Hi}]}]}
    response: {json: {id: chrn_1, name: Agent, base: codex, skills: []}}
  - request: GET /v1/harnesses/chrn_1
    response: {json: {id: chrn_1, name: Agent, base: codex, skills: []}}
findings:
  - {rule: harness-skill-roundtrip, severity: violation, cause: skill-lost, count: 1}
