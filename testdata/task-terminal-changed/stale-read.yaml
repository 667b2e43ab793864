about: A read that was sent before the end may answer after it. Only the status is compared, not the body.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &created {event: {type: response.created, response: *running}}
  - &completed {event: {type: response.completed, response: *done}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created, {<<: *completed, at: 2s}]}
  - {request: GET /v1/responses/resp_1, at: 1900ms, response: {at: 500ms, json: *running}}
  - {request: GET /v1/responses/resp_1, response: {json: {<<: *done, usage: {total_tokens: 9}}}}
passes: [task-terminal-changed]
