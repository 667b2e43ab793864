about: An error envelope under 200 is a refusal with the wrong status; no file was served.
define:
  - &noFile {error: {type: invalid_request_error, code: file_not_found, message: No such file.}}
exchanges:
  - request: GET /v1/containers/cntr_1/files/..%2fnotes.txt/content
    response: {json: *noFile}
unverified: [artifact-traversal]
