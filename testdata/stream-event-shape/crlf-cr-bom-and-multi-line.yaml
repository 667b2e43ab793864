about: A BOM, all three line ends, a CRLF split across reads, data over several lines and no space after the colon.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      stream:
        - text: "\uFEFFdata:{\"type\": \"response.created\", \"sequence_number\": 0,\r"
        - text: "\ndata: \"response\": {\"id\": \"resp_1\", \"object\": \"response\", \"created_at\": 1798761600,\r\n"
        - text: "data: \"status\": \"in_progress\", \"model\": \"m\", \"output\": []}}\r\n\r\n"
        - text: ": comment\rdata: {\"type\": \"response.in_progress\",\rdata: \"sequence_number\": 1}\r\r"
        - event: {type: response.completed, sequence_number: 2, response: *done}
passes: [stream-event-shape, stream-sequence, stream-first-event, stream-terminal]
