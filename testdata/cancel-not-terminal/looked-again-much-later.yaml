about: There is no deadline to stop, only one for being seen to run.
define:
  - &background {input: Hello, background: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &stopped {<<: *running, status: cancelled, usage: null}
  - &start {request: POST /v1/responses, json: *background, response: {json: *running}}
  - &cancel {request: POST /v1/responses/resp_1/cancel, response: {json: *running}}
exchanges:
  - [*start, *cancel]
  - {request: GET /v1/responses/resp_1, after: 80s, response: {json: *running}}
  - {request: GET /v1/responses/resp_1, after: 10m, response: {json: *stopped}}
passes: [cancel-not-terminal, cancel-wrong-status]
