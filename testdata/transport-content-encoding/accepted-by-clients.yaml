about: Clients decode raw deflate, two codings, and gzip without its trailer.
exchanges:
  - request: GET /v1/harnesses
    response:
      headers: {Content-Type: application/json, Content-Encoding: "deflate"}
      base64: q1bKSCzKSy0uTi1WsoqOrQUA
  - request: GET /v1/harnesses
    response:
      headers: {Content-Type: application/json, Content-Encoding: "gzip, deflate"}
      base64: eJyT7+ZgAAEm5tVhpzx0Tnnr6vnphm3q6lvLylAbu55JACgHAKP1CU8=
  - request: GET /v1/harnesses
    response:
      headers: {Content-Type: application/json, Content-Encoding: "gzip"}
      base64: H4sIAAAAAAACA6tWykgsykstLk4tVrKKjq0FAA==
passes: [transport-content-encoding, harness-shape]
