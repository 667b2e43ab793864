about: Under an unknown later version it is still a violation, and the new shape is not evaluated.
version: 2027-06-01
exchanges:
  - request: GET /v1/harnesses
    headers: {Authorization: null}
    response: {json: {data: [{id: h-1}]}}
findings:
  - {rule: auth-not-enforced, severity: violation, cause: no-credential}
