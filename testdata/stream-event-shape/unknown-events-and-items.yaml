about: Unknown events, items and fields are legal, and their payloads are their own business.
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
        - event: {type: acme.sandbox.ready, delta: 7, item_id: [1], response: soon}
        - event: {type: response.output_item.added, output_index: 0, item: &plan {type: acme_plan, content: 3, name: {}}, acme: true}
        - event: {type: response.output_item.done, output_index: 0, item: *plan}
        - event: {type: response.completed, response: {<<: *done, output: [*plan]}}
passes: [stream-event-shape, stream-sequence, stream-item-order, task-response-shape]
