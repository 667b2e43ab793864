about: A buffering nginx gives up on a quiet server after 20 s, sends the headers and drops the events that it held.
exchanges:
  - request: POST /v1/responses
    json: {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
    response:
      at: 20010ms
      headers: {Server: nginx, Content-Type: text/event-stream, Cache-Control: no-cache}
      end: reset
      end_after: 1ms
findings:
  - {rule: stream-terminal, severity: violation, cause: idle-timeout, blame: intermediary}
