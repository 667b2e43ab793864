about: IIS holds 8 KiB, and the client gives up before the end.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &created {event: {type: response.created, response: *running}}
  - &added {event: {type: response.output_item.added, output_index: 0, item: {type: message, id: msg_1, role: assistant, content: []}}}
  - &word {type: response.output_text.delta, item_id: msg_1, output_index: 0, content_index: 0, delta: "word "}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      headers: {Server: Microsoft-IIS/10.0}
      blocks: 8192
      end: client_closed
      stream:
        - [*created, *added]
        - {event: {<<: *word, delta: "word$n "}, repeat: 200, every: 50ms}
findings:
  - {rule: stream-buffered, severity: violation, cause: fixed-blocks, blame: intermediary}
