about: A deleted session's files are listed.
exchanges:
  - request: DELETE /v1/traces/s1
    response: {status: 204}
  - request: GET /v1/sessions/s1/files
    response: {json: {files: [{id: file_1, filename: a.txt}]}}
findings:
  - {rule: session-deleted, severity: violation, cause: still-readable}
