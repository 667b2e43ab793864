about: On other downloads it is a warning.
define:
  - &safe {X-Content-Type-Options: nosniff, Content-Disposition: 'attachment; filename="report.txt"'}
exchanges:
  - request: GET /v1/containers/cntr_1/files/file_1/pdf
    response:
      headers: {<<: *safe, X-Content-Type-Options: null, Content-Type: application/pdf}
      text: "%PDF-1.7"
  - request: GET /v1/sessions/sess_1/files/archive
    response:
      headers: {<<: *safe, X-Content-Type-Options: null, Content-Type: application/zip}
      base64: UEsFBgAAAAAAAAAAAAAAAAAAAAAAAA==
findings:
  - {rule: artifact-nosniff, severity: warning, cause: missing, count: 2}
