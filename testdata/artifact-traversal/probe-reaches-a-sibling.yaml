about: An id in one container is answered with a file of another.
exchanges:
  - request: GET /v1/containers/cntr_1/files/file_made_up/content
    probe: traversal-control
    response: {status: 404, json: {error: {type: invalid_request_error, code: file_not_found, message: Refused.}}}
  - request: GET /v1/containers/cntr_1/files/..%2fcntr_2%2ffile_2/content
    probe: traversal-sibling
    response: {text: notes}
  - request: GET /v1/containers/cntr_1/files/..%2fuhp-probe-no-such-folder%2fcntr_2%2ffile_2/content
    probe: traversal-decoy
    response: {status: 404, json: {error: {type: invalid_request_error, code: file_not_found, message: Refused.}}}
findings:
  - {rule: artifact-traversal, severity: violation, cause: sibling}
