about: Under a base path with a /v1/ of its own, an unknown route of the protocol is still evaluated.
exchanges:
  - {request: GET /api/v1/agents/v1/harnesses, response: {json: {harnesses: []}}}
  - {request: GET /api/v1/agents/v1/nothing, response: {headers: {UHP-Version: null}, json: {}}}
findings:
  - {rule: version-header, severity: violation, cause: missing}
