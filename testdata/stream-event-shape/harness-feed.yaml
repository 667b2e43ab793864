about: The feed's frames are undefined, with no start, end or single sequence.
exchanges:
  - request: GET /v1/harnesses/chrn_1/events
    response:
      stream:
        - event: {session_id: sess_1, response_id: resp_1, event: {type: response.in_progress, sequence_number: 7}}
        - {comment: keep-alive, repeat: 3, every: 20s}
        - text: "data: idle\n\n"
passes: [stream-cache-control, stream-keepalive]
