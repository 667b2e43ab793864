about: A rename passes the blob back, and the directory is then empty.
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
    json: {name: Agent, base: codex, skills: [{name: style, files: [{path: SKILL.md, content: Hi}, {path: notes.md, content: Hi}]}]}
    response: {json: {id: chrn_1, name: Agent, base: codex, skills: [{name: style, blob: b1}]}}
  - request: PUT /v1/harnesses/chrn_1
    json: {name: Renamed, base: codex, skills: [{name: style, blob: b1}]}
    response: {json: {id: chrn_1, name: Renamed, base: codex, skills: [{name: style, blob: b1}]}}
  - request: GET /v1/harnesses/chrn_1/skills/style/files
    response: {json: {files: []}}
findings:
  - {rule: harness-skill-roundtrip, severity: violation, cause: files-lost}
