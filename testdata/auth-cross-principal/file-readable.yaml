about: The second principal gets the same bytes as the file's owner.
exchanges:
  - request: GET /v1/containers/cntr_1/files/file_1/content
    probe: own-read
    response: &file
      headers: {X-Content-Type-Options: nosniff, Content-Disposition: attachment; filename=notes.txt}
      text: notes
  - request: GET /v1/containers/cntr_1/files/file_1/content
    probe: cross-principal
    headers: {Authorization: Bearer second-token-0123456789}
    response: *file
findings:
  - {rule: auth-cross-principal, severity: violation, cause: readable}
