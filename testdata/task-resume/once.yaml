about: A resume works once.
version: 2026-10-19
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
  - &follow {<<: *ask, input: Go on, previous_response_id: resp_1}
  - &second {<<: *done, id: resp_2, previous_response_id: resp_1}
  - &failure {type: harness_error, code: harness_error, message: It broke.}
  - &cut {<<: *done, status: failed, error: {<<: *failure, detail: {reason: interrupted, workspace: kept, effects_may_repeat: true}}}
  - &resume {<<: *follow, input: [{type: resume}]}
exchanges:
  - request: GET /v1/uhp
    response:
      json:
        {object: uhp.discovery, protocol: uhp, versions: [2026-10-19], default_version: 2026-10-19, conformance_class: full, capabilities: {
          streaming: true, sessions: true, cancellation: true, files_input: true, files_output: true,
          session_listing: true, harness_management: true, session_sharing: true, idempotency: true, resume: true}}
  - request: POST /v1/responses
    json: *ask
    response: {json: *cut}
  - request: POST /v1/responses
    json: *resume
    response: {json: *second}
  - request: POST /v1/responses
    json: *resume
    response: {status: 409, json: {error: {type: invalid_request_error, code: resume_not_pending, message: Refused.}}}
passes: [task-resume]
