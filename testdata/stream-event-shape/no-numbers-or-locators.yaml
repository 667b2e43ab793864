about: A server omits sequence numbers, output_index and the id of a call. Order and numbering add no findings.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &created {event: {type: response.created, response: *running}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      numbered: false
      stream:
        - *created
        - event: {type: response.output_item.added, item: &call {type: function_call, call_id: c1, name: ls, arguments: "{}"}}
        - event: {type: response.function_call_arguments.delta, item_id: fc_1, delta: "{}"}
        - event: {type: response.output_item.done, item: *call}
        - event: {type: response.completed, response: {<<: *done, output: [*call]}}
findings:
  - {rule: stream-event-shape, severity: violation, cause: missing-field, count: 1}
