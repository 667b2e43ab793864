about: Dots that are not a whole segment lead nowhere, and an agent may write a file that looks like passwd.
define:
  - &safe {X-Content-Type-Options: nosniff, Content-Disposition: 'attachment; filename="report.txt"'}
exchanges:
  - request: GET /v1/containers/cntr_1/files/report..final.txt/content
    response: {headers: *safe, text: "root:x:0:0:root:/root:/bin/sh\n"}
passes: [artifact-nosniff]
