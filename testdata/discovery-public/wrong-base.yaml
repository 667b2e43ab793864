about: A 404 may only mean that the base path is wrong.
exchanges:
  - request: GET /wrong/v1/uhp
    headers: {Authorization: null}
    response: {status: 404, json: {error: {type: invalid_request_error, code: acme_no_route, message: Refused.}}}
unverified: [discovery-public]
