about: Nobody had looked for ten minutes, and the cancel finds the task failed.
define:
  - &background {input: Hello, background: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &broken {<<: *running, status: failed, usage: null, error: {type: harness_error, code: harness_error, message: The harness exited.}}
  - &start {request: POST /v1/responses, json: *background, response: {json: *running}}
exchanges:
  - *start
  - {request: POST /v1/responses/resp_1/cancel, after: 10m, response: {json: *broken}}
unverified: [cancel-not-terminal]
