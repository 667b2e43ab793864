about: A URL, a position in the user's file and the agent's own output leak nothing.
define:
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &broken {<<: *running, status: failed, usage: null, error: {type: harness_error, code: harness_error, message: The harness exited.}}
exchanges:
  - request: GET /v1/models
    response:
      status: 500
      json: {error: {type: server_error, code: acme_crash, message: "See https://example.com/app/help or GET /v1/uhp"}}
  - request: GET /v1/responses/resp_1
    response:
      json:
        <<: *broken
        error: {type: harness_error, code: harness_error, message: "Syntax error at main.js:3:1"}
        output: [{type: function_call_output, call_id: c1, output: "Traceback (most recent call last)"}]
passes: [error-leak]
