about: A cold start before an instant task, through a compressor that flushes.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761602, status: in_progress, model: m, output: [], usage: null, metadata: {session_id: sess_1}}
  - &created {type: response.created, response: *running}
  - &progress {type: response.in_progress, response: *running}
  - &completed {type: response.completed, response: {<<: *running, status: completed}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      coding: gzip
      stream: [{event: *created, at: 2500ms}, {event: *progress, after: 0s}, {event: *completed, after: 0s}]
unverified: [stream-buffered]
