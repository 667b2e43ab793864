about: The disposition does not name the file.
define:
  - &safe {X-Content-Type-Options: nosniff, Content-Disposition: 'attachment; filename="report.txt"'}
exchanges:
  - request: GET /v1/containers/cntr_1/files/file_1/content
    response:
      headers: {<<: *safe, Content-Disposition: attachment}
      text: content
findings:
  - {rule: artifact-disposition, severity: warning, cause: no-filename}
