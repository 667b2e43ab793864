about: 400, 403 and 404 all refuse an escaping id.
define:
  - &noFile {error: {type: invalid_request_error, code: file_not_found, message: No such file.}}
exchanges:
  - request: GET /v1/containers/cntr_1/files/..%2fnotes.txt/content
    response: {status: 400, json: {error: {type: invalid_request_error, code: invalid_input, message: Bad file id.}}}
  - request: GET /v1/containers/cntr_1/files/..%2f..%2fnotes.txt/content
    response: {status: 403, json: {error: {type: permission_error, code: insufficient_scope, message: Not yours.}}}
  - request: GET /v1/containers/cntr_1/files/../../notes.txt/content
    response: {status: 404, json: *noFile}
passes: [artifact-traversal]
