about: A stream that the client left, or that uhp-probe cut, has no ending to evaluate.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &created {event: {type: response.created, response: *running}}
  - &added {event: {type: response.output_item.added, output_index: 0, item: {type: message, id: msg_1, role: assistant, content: []}}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created, *added, {text: "data: {\"type\": \"respo"}], end: client_closed}
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [{event: {type: response.created, response: {<<: *running, id: resp_2, metadata: {session_id: sess_2}}}}], end: cut}
unverified: [stream-terminal]
