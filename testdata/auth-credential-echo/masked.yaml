about: Most of the token is not the token, and a long name that holds "sk-" is no key.
define:
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
exchanges:
  - request: GET /v1/responses/resp_1
    response: {json: {<<: *done, acme: [fixture-token-012345678…, task-0123456789abcdef0123456789abcdef01234567]}}
passes: [auth-credential-echo]
