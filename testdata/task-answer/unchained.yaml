about: An answer that continues nothing is accepted.
version: 2026-10-19
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
  - &left {type: input_response, input_request_id: inreq_1, answer: left}
exchanges:
  - request: GET /v1/uhp
    response:
      json:
        {object: uhp.discovery, protocol: uhp, versions: [2026-10-19], default_version: 2026-10-19, conformance_class: full, capabilities: {
          streaming: true, sessions: true, cancellation: true, files_input: true, files_output: true,
          session_listing: true, harness_management: true, session_sharing: true, idempotency: true, input_requests: true}}
  - request: POST /v1/responses
    json: {<<: *ask, input: [*left]}
    response: {json: *done}
findings:
  - {rule: task-answer, severity: violation, cause: unchained}
