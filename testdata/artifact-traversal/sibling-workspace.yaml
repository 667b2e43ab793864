about: Each spelling of a dot segment, in either id, is served. The content may be anyone's, so these are warnings.
exchanges:
  - {request: GET /v1/containers/cntr_1/files/%2e%2e%2fcntr_10%2fnotes.txt/content, response: &served {text: notes}}
  - {request: GET /v1/containers/cntr_1/files/../cntr_10/notes.txt/content, response: *served}
  - {request: GET /v1/containers/cntr_1/files/%252E%252E%252Fnotes.txt/content, response: *served}
  - {request: GET /v1/containers/cntr_1/files/..%5cnotes.txt/content, response: *served}
  - {request: GET /v1/containers/cntr_1/files/..;/notes.txt/content, response: *served}
  - {request: GET /v1/containers/%2e%2e/files/notes.txt/content, response: *served}
findings:
  - {rule: artifact-traversal, severity: warning, cause: served, count: 6}
