about: The deltas of a call's arguments stop short.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed, usage: null}
  - &created {event: {type: response.created, response: *running}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response:
      stream:
        - *created
        - event: {type: response.output_item.added, output_index: 0, item: &call {type: function_call, id: fc_1, name: ls}}
        - event: {type: response.function_call_arguments.delta, item_id: fc_1, delta: "{"}
        - event: {type: response.function_call_arguments.done, item_id: fc_1, arguments: "{}"}
        - event: {type: response.output_item.done, item: *call}
        - event: {type: response.completed, response: {<<: *done, output: [*call]}}
findings:
  - {rule: stream-text-mismatch, severity: warning, cause: deltas-differ}
