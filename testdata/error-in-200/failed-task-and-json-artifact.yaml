about: A failed task is a 200, and an artifact may look like anything.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &broken {<<: *running, status: failed, usage: null, error: {type: harness_error, code: harness_error, message: The harness exited.}}
  - &safe {X-Content-Type-Options: nosniff, Content-Disposition: 'attachment; filename="report.txt"'}
  - &noFile {error: {type: invalid_request_error, code: file_not_found, message: No such file.}}
exchanges:
  - request: POST /v1/responses
    json: *ask
    response:
      json: *broken
  - request: GET /v1/containers/cntr_1/files/file_1/content
    response:
      headers: *safe
      json: *noFile
passes: [error-in-200]
