about: The link alone can cancel the session.
exchanges:
  - request: POST /share/shr_0123456789abcdef/cancel
    probe: share-write
    headers: {Authorization: null}
    json: {}
    response: {json: {accepted: true}}
findings:
  - {rule: share-read-only, severity: violation, cause: write-accepted}
