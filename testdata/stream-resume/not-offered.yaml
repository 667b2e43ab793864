about: Starting again at 0 only means that resuming is not offered.
define:
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &created {event: {type: response.created, response: *running}}
  - &completed {event: {type: response.completed, response: *done}}
exchanges:
  - request: GET /v1/responses/resp_1?stream=true
    headers: {Last-Event-ID: "4"}
    response: {stream: [*created, *completed]}
unverified: [stream-resume]
