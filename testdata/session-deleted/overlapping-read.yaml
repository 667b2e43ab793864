about: A read that overlaps the deletion may succeed.
exchanges:
  - request: DELETE /v1/sessions/s1
    response: {status: 204}
  - request: GET /v1/sessions/s1
    at: 5ms
    response: {json: {id: s1}}
findings: []
