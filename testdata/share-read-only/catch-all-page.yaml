about: A single-page app answers every method and path with its shell.
exchanges:
  - request: POST /share/shr_0123456789abcdef/files
    probe: share-write
    headers: {Authorization: null}
    json: {}
    response: {headers: {Content-Type: text/html}, text: <!doctype html>}
unverified: [share-read-only]
