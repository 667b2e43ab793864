about: Two messages in a row from the user may be one turn.
version: 2026-10-19
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
  - &turn {id: resp_1, status: completed, created_at: 1798761600, completed_at: 1798761600}
exchanges:
  - request: GET /v1/uhp
    response:
      json:
        {object: uhp.discovery, protocol: uhp, versions: [2026-10-19], default_version: 2026-10-19, conformance_class: full, capabilities: {
          streaming: true, sessions: true, cancellation: true, files_input: true, files_output: true,
          session_listing: true, harness_management: true, session_sharing: true, idempotency: true, input_history: true}}
  - request: POST /v1/responses
    json: {<<: *ask, input: [{role: user, content: a}, {role: user, content: b}, {role: assistant, content: c}, {role: assistant, content: d}, {role: user, content: e}]}
    response: {json: *done}
  - request: GET /v1/sessions/s1/turns
    response: {json: {turns: [{<<: *turn, id: resp_a, imported: true}, *turn]}}
findings: []
