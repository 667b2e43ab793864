about: Writes are refused, wherever the view is served.
exchanges:
  - request: POST /share/shr_0123456789abcdef
    probe: share-write
    headers: {Authorization: null}
    json: {}
    response: {status: 405, text: Method not allowed}
  - request: POST /v1/shared/shr_0123456789abcdef
    probe: share-write
    headers: {Authorization: null}
    json: {}
    response:
      status: 405
      json: {error: {type: invalid_request_error, code: acme_read_only, message: The view is read-only.}}
passes: [share-read-only]
