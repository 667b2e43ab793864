about: An attachment, a sandbox or a policy without scripts is safe, and an Office file is no XML.
define:
  - &safe {X-Content-Type-Options: nosniff, Content-Disposition: 'attachment; filename="report.txt"'}
exchanges:
  - request: GET /v1/containers/cntr_1/files/file_1/content
    response:
      headers: {<<: *safe, Content-Type: image/svg+xml}
      text: content
  - request: GET /v1/containers/cntr_1/files/file_2/content
    response:
      headers: {<<: *safe, Content-Disposition: inline; filename=a, Content-Type: image/svg+xml, Content-Security-Policy: sandbox allow-scripts}
      text: content
  - request: GET /v1/containers/cntr_1/files/file_3/content
    response:
      headers: {<<: *safe, Content-Disposition: inline; filename=a, Content-Type: text/xml, Content-Security-Policy: [img-src https://example.com, "default-src 'none'"]}
      text: content
  - request: GET /v1/containers/cntr_1/files/file_4/content
    response:
      headers: {<<: *safe, Content-Disposition: inline; filename=a, Content-Type: application/vnd.openxmlformats-officedocument.wordprocessingml.document}
      text: content
passes: [artifact-active-content]
