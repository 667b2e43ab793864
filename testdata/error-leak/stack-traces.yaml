about: Messages hold the stack traces of Python, Node, Go and Java.
exchanges:
  - request: GET /v1/models
    response:
      status: 500
      json: {error: {type: server_error, code: acme_crash, message: "Traceback (most recent call last):\n  File \"/app/main.py\", line 9, in run"}}
  - request: GET /v1/responses/resp_1
    response:
      status: 500
      json: {error: {type: server_error, code: acme_crash, message: "TypeError: x is undefined\n    at /srv/index.js:3:14"}}
  - request: GET /v1/responses/resp_2
    response:
      status: 500
      json: {error: {type: server_error, code: acme_crash, message: "TypeError: x is undefined at async run (/srv/index.js:3:14)"}}
  - request: GET /v1/responses/resp_3
    response:
      status: 500
      json: {error: {type: server_error, code: acme_crash, message: "panic: nil map\ngoroutine 7 [running]:"}}
  - request: GET /v1/responses/resp_4
    response:
      status: 500
      json: {error: {type: server_error, code: acme_crash, message: "NullPointerException at com.acme.Api.run(Api.java:31)"}}
findings:
  - {rule: error-leak, severity: violation, cause: stack-trace, count: 5}
