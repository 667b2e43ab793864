about: Numbering starts at 1.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &completed {event: {type: response.completed, response: *done}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [{event: {type: response.created, sequence_number: 1, response: *running}}, *completed]}
findings:
  - {rule: stream-sequence, severity: violation, cause: wrong-start}
