about: A body that was cut is neither valid nor invalid.
exchanges:
  - {request: GET /v1/responses/resp_1, response: {headers: {Content-Type: application/json}, text: '{"id": "resp_1", ', end: reset}}
unverified: [task-response-shape]
