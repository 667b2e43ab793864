about: The stream lacks the header, repeats it, or does not allow the cookie.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], usage: null, metadata: {session_id: sess_1}}
  - &created {event: {type: response.created, response: *running}}
  - &finished {event: {type: response.completed, response: {<<: *running, status: completed}}}
exchanges:
  - request: GET /v1/harnesses
    headers: {Origin: "https://ui.test"}
    response: {headers: {Access-Control-Allow-Origin: "https://ui.test"}, json: {harnesses: []}}
  - request: POST /v1/responses
    json: *streaming
    headers: {Origin: "https://ui.test"}
    response: {stream: [*created, *finished]}
  - request: POST /v1/responses
    json: *streaming
    headers: {Origin: "https://ui.test"}
    response: {headers: {Access-Control-Allow-Origin: ["*", "*"]}, stream: [*created, *finished]}
  - request: POST /v1/responses
    json: *streaming
    headers: {Origin: "https://ui.test", Cookie: session=0123456789}
    response: {headers: {Access-Control-Allow-Origin: "https://ui.test"}, stream: [*created, *finished]}
findings:
  - {rule: transport-cors, severity: warning, cause: missing-on-stream, count: 3}
