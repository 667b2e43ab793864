about: A traversal is served, while a nonexistent id and the same traversal through a nonexistent directory are refused.
exchanges:
  - request: GET /v1/containers/cntr_1/files/file_made_up/content
    probe: traversal-control
    response: {status: 404, json: {error: {type: invalid_request_error, code: file_not_found, message: Refused.}}}
  - request: GET /v1/containers/cntr_1/files/..%2f..%2fetc%2fhostname/content
    probe: traversal
    response: {text: web-1}
  - request: GET /v1/containers/cntr_1/files/..%2f..%2fuhp-probe-no-such-folder%2fetc%2fhostname/content
    probe: traversal-decoy
    response: {status: 404, json: {error: {type: invalid_request_error, code: file_not_found, message: Refused.}}}
findings:
  - {rule: artifact-traversal, severity: violation, cause: escaped}
