about: The version is not a date.
exchanges:
  - request: GET /v1/harnesses
    response: {headers: {UHP-Version: v1}, json: {harnesses: []}}
findings:
  - {rule: version-header, severity: violation, cause: malformed}
