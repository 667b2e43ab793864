about: A hop refuses the traversal with its own page, which no other rule holds against the server.
exchanges:
  - request: GET /v1/containers/cntr_1/files/file_made_up/content
    probe: traversal-control
    response: {status: 404, json: {error: {type: invalid_request_error, code: file_not_found, message: Refused.}}}
  - request: GET /v1/containers/cntr_1/files/..%2f..%2fetc%2fhostname/content
    probe: traversal
    response: {status: 400, headers: {Content-Type: text/html, UHP-Version: null}, text: "<html>400 Bad Request</html>"}
passes: [artifact-traversal]
