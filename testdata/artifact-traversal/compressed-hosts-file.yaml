about: The content is recognised under a content coding too.
exchanges:
  - request: GET /v1/containers/cntr_1/files/%2fetc%2fhosts/content
    response: {coding: gzip, text: "127.0.0.1 localhost\n"}
findings:
  - {rule: artifact-traversal, severity: violation, cause: outside-content}
