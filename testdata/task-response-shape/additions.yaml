about: Extra fields, unknown items, any id after the prefix and token counts that do not add up, under a base path and compressed.
define:
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &message {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: Hi there}]}
  - &done {<<: *running, status: completed, usage: null}
exchanges:
  - request: GET /api/harness/v1/responses/resp_01J-a.b%3A7
    response:
      coding: br
      json:
        <<: *done
        id: "resp_01J-a.b:7"
        error: null
        acme: {cost: 3}
        usage: {input_tokens: 5, output_tokens: 0, total_tokens: 1}
        output: [{type: acme_plan, content: 3}, *message]
passes: [task-response-shape]
