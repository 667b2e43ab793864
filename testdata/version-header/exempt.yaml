about: Preflights, redirects and paths outside /v1/ need no version.
exchanges:
  - request: GET /v1/harnesses
    response: {json: {harnesses: []}}
  - request: OPTIONS /v1/responses
    headers: {Authorization: null}
    response: {status: 204, headers: {UHP-Version: null}}
  - request: GET /v1/harnesses/
    response: {status: 307, headers: {UHP-Version: null}}
  - request: GET /health
    response: {headers: {UHP-Version: null}, text: ok}
passes: [version-header]
