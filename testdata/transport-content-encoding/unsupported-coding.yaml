about: A coding that needs a shared dictionary is not evaluated.
exchanges:
  - request: GET /v1/harnesses
    response:
      headers: {Content-Type: application/json, Content-Encoding: "dcb"}
      base64: /0RDQjAwMDA=
unverified: [transport-content-encoding]
