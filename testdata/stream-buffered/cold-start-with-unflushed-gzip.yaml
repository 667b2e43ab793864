about: created_at does not decide, but the three events are in one zlib block, so the compressor is never flushed.
exchanges:
  - request: POST /v1/responses
    json: {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
    headers: {Accept-Encoding: gzip}
    response:
      headers: {Content-Encoding: gzip}
      stream: [{at: 2500ms, base64: H4sIAAAAAAACA92RuQ7CMBBEe74ich2hOEUC+RWELMdeRUG+8FEglH/HG0BcSgcN5a7n7czIkkfeFWcSTw5IVxAPwVkTYC088AiSlAUJcExgBDCTdA8+y6ryoSSIj/IOM4qI7Q8g4vNB3N5uMo4vtN1u2oY2VY0WkccUUD8a5rwdMhYQ0VaCwr2ez6boEsK7fZ5S4APam6QUSiFymevMgULmR2vYNRhOOdg0TauVXGr85vzZmv5ja2G1U7D40/XvOr84f7/xBU+uSPPaAgAA}]
findings:
  - {rule: stream-buffered, severity: violation, cause: compression}
