about: An unknown version is answered in the default one.
exchanges:
  - request: GET /v1/harnesses
    headers: {UHP-Version: 1999-01-01}
    response: {json: {harnesses: []}}
findings:
  - {rule: version-substituted, severity: violation, cause: swapped}
