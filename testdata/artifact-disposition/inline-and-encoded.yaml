about: Inline is fine for plain text, and so is an encoded name.
define:
  - &safe {X-Content-Type-Options: nosniff, Content-Disposition: 'attachment; filename="report.txt"'}
exchanges:
  - request: GET /v1/containers/cntr_1/files/file_1/content
    response:
      headers: {<<: *safe, Content-Disposition: "inline; FILENAME*=UTF-8''r%C3%A9sum%C3%A9.txt"}
      text: content
passes: [artifact-disposition]
