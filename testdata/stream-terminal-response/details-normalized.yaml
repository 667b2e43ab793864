about: The terminal event splits a summary, reorders or adds annotations, or adds another item.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], usage: null, metadata: {session_id: sess_1}}
  - &done {<<: *running, status: completed}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8080
    response:
      stream:
        - event: {type: response.created, response: *running}
        - event: {type: response.output_item.added, output_index: 0, item: &item0 {type: reasoning, id: rs_1, summary: [{type: summary_text, text: one two}]}}
        - event: {type: response.output_item.done, output_index: 0, item: *item0}
        - event: {type: response.completed, response: {<<: *done, output: [{<<: *item0, summary: [{type: summary_text, text: "one "}, {type: summary_text, text: two}]}]}}
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8081
    response:
      stream:
        - event: {type: response.created, response: *running}
        - event: {type: response.output_item.added, output_index: 0, item: &item1 {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: one, annotations: [{type: container_file_citation, container_id: cntr_1, file_id: file_a, filename: a.txt, download_url: /v1/containers/cntr_1/files/file_a/content, start_index: 0, end_index: 3}, {type: container_file_citation, container_id: cntr_1, file_id: file_b, filename: b.txt, download_url: /v1/containers/cntr_1/files/file_b/content, start_index: 0, end_index: 3}]}]}}
        - event: {type: response.output_item.done, output_index: 0, item: *item1}
        - event: {type: response.completed, response: {<<: *done, output: [{type: message, id: msg_1, role: assistant, content: [{type: output_text, text: one, annotations: [{type: container_file_citation, container_id: cntr_1, file_id: file_b, filename: b.txt, download_url: /v1/containers/cntr_1/files/file_b/content, start_index: 0, end_index: 3, title: B}, {type: container_file_citation, container_id: cntr_1, file_id: file_a, filename: a.txt, download_url: /v1/containers/cntr_1/files/file_a/content, start_index: 0, end_index: 3}]}]}]}}
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8082
    response:
      stream:
        - event: {type: response.created, response: *running}
        - event: {type: response.output_item.added, output_index: 0, item: &item2 {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: one, annotations: []}]}}
        - event: {type: response.output_item.done, output_index: 0, item: *item2}
        - event: {type: response.completed, response: {<<: *done, output: [{type: message, id: msg_1, role: assistant, content: [{type: output_text, text: one, annotations: [{type: container_file_citation, container_id: cntr_1, file_id: file_a, filename: a.txt, download_url: /v1/containers/cntr_1/files/file_a/content, start_index: 0, end_index: 3}]}]}]}}
  - request: POST /v1/responses
    json: *streaming
    host: 127.0.0.1:8083
    response:
      stream:
        - event: {type: response.created, response: *running}
        - event: {type: response.output_item.added, output_index: 0, item: &item3 {type: function_call_output, id: fo_1, call_id: call_1, output: one}}
        - event: {type: response.output_item.done, output_index: 0, item: *item3}
        - event: {type: response.completed, response: {<<: *done, output: [*item3, {<<: *item3, id: fo_2, call_id: call_2}]}}
passes: [stream-terminal-response]
