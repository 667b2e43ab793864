about: Preflights, unknown routes and paths outside /v1/ need no token.
exchanges:
  - request: OPTIONS /v1/responses
    headers: {Authorization: null}
    response: {status: 204}
  - request: GET /v1/health
    headers: {Authorization: null}
    response: {json: {ok: true}}
  - request: GET /health
    headers: {Authorization: null}
    response: {json: {ok: true}}
findings: []
