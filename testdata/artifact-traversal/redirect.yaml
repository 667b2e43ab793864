about: A router that cleans the path redirects, which says nothing of what is behind it.
exchanges:
  - request: GET /v1/containers/cntr_1/files/../../notes.txt/content
    response: {status: 301, headers: {Location: /v1/containers/notes.txt/content}}
unverified: [artifact-traversal]
