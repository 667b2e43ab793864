about: param and detail may be absent, and the deprecated detail string may accompany the envelope.
exchanges:
  - request: GET /v1/models
    response:
      status: 503
      coding: gzip
      json: {error: {type: server_error, code: harness_unavailable, message: Try later.}, detail: Try later.}
passes: [error-envelope]
