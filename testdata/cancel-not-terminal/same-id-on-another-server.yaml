about: Ids belong to their server.
define:
  - &background {input: Hello, background: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &start {request: POST /v1/responses, json: *background, response: {json: *running}}
  - &cancel {request: POST /v1/responses/resp_1/cancel, response: {json: *running}}
exchanges:
  - [*start, *cancel]
  - {request: GET /v1/responses/resp_1, host: "127.0.0.1:9090", after: 2m, response: {json: *running}}
unverified: [cancel-not-terminal]
