about: An opaque id, or a vendor's starting_after, resumes at a number that cannot be checked. The last stream has nothing left to send.
define:
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &message {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: Hi there}]}
  - &answered {<<: *running, status: completed, usage: null, output: [*message]}
  - &word {type: response.output_text.delta, item_id: msg_1, output_index: 0, content_index: 0, delta: "word "}
  - &closed {event: {type: response.output_item.done, output_index: 0, item: *message}}
  - &finished {event: {type: response.completed, response: *answered}}
exchanges:
  - request: GET /v1/responses/resp_1?stream=true
    headers: {Last-Event-ID: 1798761600000-4}
    response: &rest {stream: [{event: {<<: *word, sequence_number: 5}}, *closed, *finished]}
  - {request: "GET /v1/responses/resp_1?stream=true&starting_after=4", response: *rest}
  - request: GET /v1/responses/resp_1?stream=true
    headers: {Last-Event-ID: 1798761600000-7}
    response: {stream: [{comment: done}]}
unverified: [stream-resume, stream-terminal]
