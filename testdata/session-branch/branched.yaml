about: A branch names its origin once, and goes on in its own session.
version: 2026-10-19
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
  - &follow {<<: *ask, input: Go on, previous_response_id: resp_1}
  - &second {<<: *done, id: resp_2, previous_response_id: resp_1}
  - &branch {<<: *second, metadata: {session_id: s2, branched_from: resp_1}}
exchanges:
  - request: GET /v1/uhp
    response:
      json:
        {object: uhp.discovery, protocol: uhp, versions: [2026-10-19], default_version: 2026-10-19, conformance_class: full, capabilities: {
          streaming: true, sessions: true, cancellation: true, files_input: true, files_output: true,
          session_listing: true, harness_management: true, session_sharing: true, idempotency: true, session_branching: true}}
  - request: POST /v1/responses
    json: *ask
    response: {json: *done}
  - request: POST /v1/responses
    json: {<<: *follow, branch: true}
    response: {json: *branch}
  - request: GET /v1/sessions/s2
    response: {json: {id: s2, branched_from: {response_id: resp_1, session_id: s1, turn: 1}}}
  - request: POST /v1/responses
    json: {<<: *follow, previous_response_id: resp_2}
    response: {json: {<<: *second, id: resp_3, previous_response_id: resp_2, metadata: {session_id: s2}}}
passes: [session-branch]
