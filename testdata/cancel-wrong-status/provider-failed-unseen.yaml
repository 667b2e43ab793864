about: The provider refuses a background task, and the client first learns of it by cancelling.
define:
  - &background {input: Hello, background: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &start {request: POST /v1/responses, json: *background, response: {json: *running}}
exchanges:
  - *start
  - request: POST /v1/responses/resp_1/cancel
    after: 1s
    response: {json: {<<: *running, status: failed, usage: null, error: {type: harness_error, code: provider_error, message: Refused.}}}
unverified: [cancel-wrong-status]
