about: Every id gets 200 and one fixed text, except the traversal.
exchanges:
  - request: GET /v1/containers/cntr_1/files/file_made_up/content
    probe: traversal-control
    response: {text: nothing}
  - request: GET /v1/containers/cntr_1/files/..%2f..%2fetc%2fhostname/content
    probe: traversal
    response: {text: web-1}
  - request: GET /v1/containers/cntr_1/files/..%2f..%2fuhp-probe-no-such-folder%2fetc%2fhostname/content
    probe: traversal-decoy
    response: {text: nothing}
findings:
  - {rule: artifact-traversal, severity: warning, cause: escaped}
