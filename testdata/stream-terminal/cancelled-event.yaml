about: The stream ends with response.cancelled, which other protocols have and this one lacks.
define:
  - &streaming {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &created {event: {type: response.created, response: *running}}
exchanges:
  - request: POST /v1/responses
    json: *streaming
    response: {stream: [*created, {event: {type: response.cancelled, response: {<<: *running, status: cancelled, usage: null}}}]}
findings:
  - {rule: stream-terminal, severity: violation, cause: unknown-event}
