about: A compressed download holds the token, in small pieces.
define:
  - &safe {X-Content-Type-Options: nosniff, Content-Disposition: 'attachment; filename="report.txt"'}
exchanges:
  - request: GET /v1/containers/cntr_1/files/file_1/content
    response: {headers: *safe, coding: gzip, blocks: 7, text: "KEY=fixture-token-0123456789\n"}
findings:
  - {rule: auth-credential-echo, severity: violation, cause: caller-token}
