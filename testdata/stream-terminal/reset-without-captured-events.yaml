about: A HAR file has the reset of a stream and none of its events, so the finding is only a warning.
exchanges:
  - request: POST /v1/responses
    untimed: true
    json: {input: Hello, stream: true}
    response: {headers: {Content-Type: text/event-stream, Cache-Control: no-cache}, end: reset}
findings:
  - {rule: stream-terminal, severity: warning, cause: reset}
