about: A single-page app answers every path that it does not know with its own page.
exchanges:
  - request: GET /v1/containers/cntr_1/files/../../notes.txt/content
    response: {headers: {Content-Type: text/html, X-Frame-Options: DENY}, text: "<!doctype html><div id=app></div>"}
unverified: [artifact-traversal]
