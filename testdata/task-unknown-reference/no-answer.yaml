about: The probe never reached the server.
exchanges:
  - request: POST /v1/responses
    probe: unknown-harness
    json: {input: Hello, metadata: {harness_id: chrn_madeup}}
    response: {status: null, end: unreachable}
unverified: [task-unknown-reference]
