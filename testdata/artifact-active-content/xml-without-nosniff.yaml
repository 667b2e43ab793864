about: XML is served inline with no protection at all, which is two faults.
define:
  - &safe {X-Content-Type-Options: nosniff, Content-Disposition: 'attachment; filename="report.txt"'}
exchanges:
  - request: GET /v1/containers/cntr_1/files/file_1/content
    response:
      headers: {<<: *safe, Content-Disposition: inline; filename=a, X-Content-Type-Options: null, Content-Type: text/xml}
      text: content
findings:
  - {rule: artifact-nosniff, severity: violation, cause: missing}
  - {rule: artifact-active-content, severity: warning, cause: inline}
