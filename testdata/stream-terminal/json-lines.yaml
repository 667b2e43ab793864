about: The events are JSON Lines under the media type of a stream.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &created {event: {type: response.created, response: *running}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [{text: "{\"type\": \"response.in_progress\", \"sequence_number\": $n}\n", repeat: 4}]}
findings:
  - {rule: stream-terminal, severity: violation, cause: unframed}
