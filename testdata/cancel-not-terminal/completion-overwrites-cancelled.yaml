# Model-labelled, from the report https://github.com/sundi133/wb-red-team/pull/214
about: "The cancel stores the status cancelled, the job continues, and its completion overwrites that status."
define:
  - &blocking {input: Explain the failing test, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], usage: null, metadata: {session_id: sess_1, harness_id: chrn_1}}
  - &message {type: message, id: msg_1, role: assistant, content: [{type: output_text, text: "ok ok "}]}
  - &finished {<<: *running, status: completed, output: [*message]}
exchanges:
  - request: POST /v1/responses
    json: {<<: *blocking, background: true}
    response: {json: *running}
  - request: POST /v1/responses/resp_1/cancel
    at: 3s
    response: {json: {<<: *running, status: cancelled}}
  - request: GET /v1/responses/resp_1
    at: 20s
    response: {json: *finished}
findings:
  - {rule: task-terminal-changed, severity: violation, cause: status-changed, blame: server}
