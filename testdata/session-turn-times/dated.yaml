about: A running turn has no end yet.
version: 2026-10-19
define:
  - &turn {id: resp_1, status: completed, created_at: 1798761600, completed_at: 1798761600}
exchanges:
  - request: GET /v1/sessions/s1/turns
    response: {json: {turns: [*turn, {<<: *turn, id: resp_2, status: in_progress, completed_at: null}]}}
passes: [session-turn-times]
