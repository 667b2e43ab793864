about: An answer without a byte gives nothing away.
exchanges:
  - request: GET /v1/containers/cntr_1/files/..%2fnotes.txt/content
    response: {status: 204}
unverified: [artifact-traversal]
