about: The server's clock is an hour ahead, and by that clock the task is as old as the request.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798765200, status: in_progress, model: m, output: [], usage: null, metadata: {session_id: sess_1}}
  - &created {type: response.created, response: *running}
  - &progress {type: response.in_progress, response: *running}
  - &completed {type: response.completed, response: {<<: *running, status: completed}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      headers: {Date: "Fri, 01 Jan 2027 01:00:00 GMT"}
      stream: [{event: *created, at: 4s}, {event: *progress, after: 0s}, {event: *completed, after: 0s}]
findings:
  - {rule: stream-buffered, severity: violation, cause: whole-body}
