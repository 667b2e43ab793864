about: Events come under another media type. They are still evaluated, and are otherwise fine.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &created {event: {type: response.created, response: *running}}
  - &completed {event: {type: response.completed, response: *done}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {headers: {Content-Type: text/plain}, stream: [*created, *completed]}
findings:
  - {rule: stream-content-type, severity: violation, cause: wrong-type, path: Content-Type}
passes: [stream-sequence, stream-terminal]
