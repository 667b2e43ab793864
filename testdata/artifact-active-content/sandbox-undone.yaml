about: A sandbox that allows both scripts and the origin stops nothing, and a report-only policy is none.
define:
  - &safe {X-Content-Type-Options: nosniff, Content-Disposition: 'attachment; filename="report.txt"'}
exchanges:
  - request: GET /v1/containers/cntr_1/files/file_1/content
    response:
      headers: {<<: *safe, Content-Disposition: inline; filename=a, Content-Type: image/svg+xml, Content-Security-Policy: sandbox allow-scripts allow-same-origin}
      text: content
  - request: GET /v1/containers/cntr_1/files/file_2/content
    response:
      headers: {<<: *safe, Content-Disposition: inline; filename=a, Content-Type: image/svg+xml, Content-Security-Policy-Report-Only: sandbox}
      text: content
findings:
  - {rule: artifact-active-content, severity: warning, cause: inline, count: 2}
