about: A gateway decompresses a stream and a body, and forwards their Content-Encoding.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], usage: null, metadata: {session_id: sess_1}}
  - &created {event: {type: response.created, response: *running}}
  - &finished {event: {type: response.completed, response: {<<: *running, status: completed}}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {headers: {Content-Encoding: gzip}, stream: [*created, *finished]}
  - request: GET /v1/harnesses
    response: {headers: {Content-Encoding: zstd}, json: {harnesses: []}}
findings:
  - {rule: transport-content-encoding, severity: violation, cause: mislabelled, blame: upstream, count: 2}
