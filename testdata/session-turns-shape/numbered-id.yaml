about: A turn's id is a number.
version: 2026-10-19
define:
  - &turn {id: resp_1, status: completed, created_at: 1798761600, completed_at: 1798761600}
exchanges:
  - request: GET /v1/sessions/s1/turns
    response: {json: {turns: [{<<: *turn, id: 1}]}}
findings:
  - {rule: session-turns-shape, severity: violation, cause: wrong-type}
