about: A whole body that is declared as JSON does not parse.
exchanges:
  - {request: GET /v1/responses/resp_1, response: {headers: {Content-Type: application/json}, text: "{'id': 'resp_1'}"}}
findings:
  - {rule: task-response-shape, severity: violation, cause: not-json}
