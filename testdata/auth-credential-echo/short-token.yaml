about: A short token could turn up by chance.
define:
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
exchanges:
  - {request: GET /v1/responses/resp_1, headers: {Authorization: Bearer response}, response: {json: *done}}
unverified: [auth-credential-echo]
