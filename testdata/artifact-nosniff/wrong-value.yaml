about: The header says something else.
define:
  - &safe {X-Content-Type-Options: nosniff, Content-Disposition: 'attachment; filename="report.txt"'}
exchanges:
  - request: GET /v1/containers/cntr_1/files/file_1/content
    response:
      headers: {<<: *safe, X-Content-Type-Options: no-sniff}
      text: content
findings:
  - {rule: artifact-nosniff, severity: violation, cause: missing}
