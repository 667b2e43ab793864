about: The base path has a /v1/ of its own, which does not make its other pages part of the protocol.
exchanges:
  - {request: GET /api/v1/agents/v1/harnesses, response: {json: {harnesses: []}}}
  - {request: GET /api/v1/agents/healthz, response: {headers: {UHP-Version: null}, text: ok}}
  - {request: GET /api/v1/users/7, response: {status: 404, headers: {UHP-Version: null}, json: {detail: No such user.}}}
passes: [version-header]
