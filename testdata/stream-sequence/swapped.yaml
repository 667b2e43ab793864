about: Two events change places, which is one fault.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &created {event: {type: response.created, response: *running}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      stream:
        - *created
        - event: {type: response.in_progress, sequence_number: 2}
        - event: {type: response.in_progress, sequence_number: 1}
        - event: {type: response.completed, sequence_number: 3, response: *done}
findings:
  - {rule: stream-sequence, severity: violation, cause: gap}
