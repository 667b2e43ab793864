about: Expiry is evaluated by the server's clock.
version: 2026-10-19
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
  - &follow {<<: *ask, input: Go on, previous_response_id: resp_1}
  - &second {<<: *done, id: resp_2, previous_response_id: resp_1}
  - &text {id: msg_1, type: message, role: assistant, content: [{type: output_text, text: "Which one?"}]}
  - &question {id: inreq_1, type: input_request, kind: choice, prompt: "Which one?", options: [{id: left, label: Left}]}
  - &asking {<<: *done, status: incomplete, incomplete_details: {reason: input_required}, output: [*text, *question]}
  - &left {type: input_response, input_request_id: inreq_1, answer: left}
  - &answer {<<: *follow, input: [*left]}
exchanges:
  - request: GET /v1/uhp
    response:
      json:
        {object: uhp.discovery, protocol: uhp, versions: [2026-10-19], default_version: 2026-10-19, conformance_class: full, capabilities: {
          streaming: true, sessions: true, cancellation: true, files_input: true, files_output: true,
          session_listing: true, harness_management: true, session_sharing: true, idempotency: true, input_requests: true}}
  - request: POST /v1/responses
    json: *ask
    response: {json: {<<: *asking, output: [*text, {<<: *question, expires_at: 1798761660}]}}
  - request: POST /v1/responses
    after: 61m
    json: *answer
    response: {json: *second}
passes: [task-answer]
