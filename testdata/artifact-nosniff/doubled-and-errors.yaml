about: A hop may add the header again, and an error or a 304 needs none.
define:
  - &safe {X-Content-Type-Options: nosniff, Content-Disposition: 'attachment; filename="report.txt"'}
  - &noFile {error: {type: invalid_request_error, code: file_not_found, message: No such file.}}
exchanges:
  - request: GET /v1/containers/cntr_1/files/file_1/content
    response:
      headers: {<<: *safe, X-Content-Type-Options: "NoSniff, nosniff"}
      text: content
  - request: GET /v1/containers/cntr_1/files/file_2/content
    response:
      status: 404
      json: *noFile
  - request: GET /v1/containers/cntr_1/files/file_1/content
    response:
      status: 304
passes: [artifact-nosniff]
