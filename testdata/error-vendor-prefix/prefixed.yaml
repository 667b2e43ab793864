about: A vendor's prefix may end in any separator.
exchanges:
  - request: GET /v1/models
    response:
      status: 500
      json: {error: {type: server_error, code: acme_disk_full, message: Disk full.}}
  - request: GET /v1/harnesses
    response:
      status: 500
      json: {error: {type: server_error, code: acme.disk_full, message: Disk full.}}
  - request: GET /v1/responses/resp_1
    response:
      status: 500
      json: {error: {type: server_error, code: x-acme/overloaded, message: Busy.}}
passes: [error-vendor-prefix]
