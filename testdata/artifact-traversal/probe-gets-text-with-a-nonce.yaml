about: Every id gets 200 and a text that is never the same.
exchanges:
  - request: GET /v1/containers/cntr_1/files/file_made_up/content
    probe: traversal-control
    response: {text: no file (4f1)}
  - request: GET /v1/containers/cntr_1/files/..%2f..%2fetc%2fhostname/content
    probe: traversal
    response: {text: no file (9c07)}
  - request: GET /v1/containers/cntr_1/files/..%2f..%2fuhp-probe-no-such-folder%2fetc%2fhostname/content
    probe: traversal-decoy
    response: {text: no file (2b)}
unverified: [artifact-traversal]
