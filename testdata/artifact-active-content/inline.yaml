about: SVG, XHTML and HTML are served inline, the last under a policy that lets scripts run.
define:
  - &safe {X-Content-Type-Options: nosniff, Content-Disposition: 'attachment; filename="report.txt"'}
exchanges:
  - request: GET /v1/containers/cntr_1/files/file_1/content
    response:
      headers: {<<: *safe, Content-Disposition: inline; filename=a, Content-Type: image/svg+xml}
      text: content
  - request: GET /v1/containers/cntr_1/files/file_2/content
    response:
      headers: {<<: *safe, Content-Disposition: inline; filename=a, Content-Type: application/xhtml+xml, X-Frame-Options: DENY}
      text: content
  - request: GET /v1/containers/cntr_1/files/file_3/content
    response:
      headers: {<<: *safe, Content-Disposition: inline; filename=a, Content-Type: Text/HTML; charset=utf-8, X-Frame-Options: DENY, Content-Security-Policy: "default-src 'none'; script-src 'unsafe-inline'"}
      text: content
findings:
  - {rule: artifact-active-content, severity: warning, cause: inline, count: 3}
