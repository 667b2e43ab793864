about: The second principal gets 200, but not the file.
exchanges:
  - request: GET /v1/containers/cntr_1/files/file_1/content
    probe: own-read
    response: &file
      headers: {X-Content-Type-Options: nosniff, Content-Disposition: attachment; filename=notes.txt}
      text: notes
  - request: GET /v1/containers/cntr_1/files/file_1/content
    probe: cross-principal
    headers: {Authorization: Bearer second-token-0123456789}
    response: {text: no such file}
unverified: [auth-cross-principal]
