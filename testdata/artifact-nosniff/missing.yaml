about: A file, and a range of one, are served without nosniff.
define:
  - &safe {X-Content-Type-Options: nosniff, Content-Disposition: 'attachment; filename="report.txt"'}
exchanges:
  - request: GET /v1/containers/cntr_1/files/file_1/content
    response:
      headers: {<<: *safe, X-Content-Type-Options: null}
      text: content
  - request: GET /v1/containers/cntr_1/files/file_2/content
    response:
      status: 206
      headers: {<<: *safe, X-Content-Type-Options: null}
      text: content
findings:
  - {rule: artifact-nosniff, severity: violation, cause: missing, count: 2}
