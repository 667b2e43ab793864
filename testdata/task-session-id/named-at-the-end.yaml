about: A running task need not name its session yet.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &done {id: resp_1, object: response, created_at: 1798761600, status: completed, model: m, output: [], usage: null, metadata: {session_id: s1}}
  - &running {<<: *done, status: in_progress}
exchanges:
  - request: POST /v1/responses
    json: {<<: *ask, stream: true}
    response:
      stream:
        - {event: {type: response.created, response: {<<: *running, metadata: {}}}}
        - {event: {type: response.completed, response: *done}}
passes: [task-session-id]
