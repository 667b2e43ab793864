about: The client asked for another type by name.
exchanges:
  - request: GET /v1/harnesses
    headers: {Accept: application/yaml}
    response: {headers: {Content-Type: application/yaml}, text: "harnesses: []"}
findings: []
