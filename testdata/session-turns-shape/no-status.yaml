about: A turn has no status.
version: 2026-10-19
define:
  - &turn {id: resp_1, status: completed, created_at: 1798761600, completed_at: 1798761600}
exchanges:
  - request: GET /v1/sessions/s1/turns
    response: {json: {turns: [{<<: *turn, status: $omit}]}}
findings:
  - {rule: session-turns-shape, severity: violation, cause: missing-field}
