about: The gzip trailer has a CRC of zero.
exchanges:
  - request: GET /v1/harnesses
    response:
      headers: {Content-Type: application/json, Content-Encoding: "gzip"}
      base64: H4sIAAAAAAACA6tWykgsykstLk4tVrKKjq0FAAAAAAAQAAAA
findings:
  - {rule: transport-content-encoding, severity: violation, cause: corrupt}
