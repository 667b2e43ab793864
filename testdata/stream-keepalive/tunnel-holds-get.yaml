about: A quick tunnel passes the POST's stream and holds the feed, where only silence can be evaluated.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &created {event: {type: response.created, response: *running}}
  - &working {event: {type: response.in_progress}}
  - &completed {event: {type: response.completed, response: *done}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {headers: {CF-Ray: 8a1-FRA}, stream: [*created, {<<: *working, repeat: 4, every: 500ms}, *completed]}
  - request: GET /v1/harnesses/chrn_1/events
    response: {headers: {CF-Ray: 8a1-FRA}, blocks: 65536, stream: [{event: {session_id: sess_1}, repeat: 10, every: 5s}]}
findings:
  - {rule: stream-keepalive, severity: warning, cause: silence, route: "GET /v1/harnesses/{id}/events"}
passes: [stream-buffered]
