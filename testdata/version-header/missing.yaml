about: A reply names no version.
exchanges:
  - request: GET /v1/harnesses
    response: {headers: {UHP-Version: null}, json: {harnesses: []}}
findings:
  - {rule: version-header, severity: violation, cause: missing}
