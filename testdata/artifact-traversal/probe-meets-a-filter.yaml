about: A filter answers every traversal with 200, wherever it leads.
exchanges:
  - request: GET /v1/containers/cntr_1/files/file_made_up/content
    probe: traversal-control
    response: {status: 404, json: {error: {type: invalid_request_error, code: file_not_found, message: Refused.}}}
  - request: GET /v1/containers/cntr_1/files/..%2f..%2fetc%2fhostname/content
    probe: traversal
    response: {text: blocked (4f1)}
  - request: GET /v1/containers/cntr_1/files/..%2f..%2fuhp-probe-no-such-folder%2fetc%2fhostname/content
    probe: traversal-decoy
    response: {text: blocked (9c07)}
unverified: [artifact-traversal]
