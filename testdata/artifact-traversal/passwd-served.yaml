about: An encoded traversal out of the container is answered with the machine's passwd file.
exchanges:
  - request: GET /v1/containers/cntr_1/files/..%2f..%2fetc%2fpasswd/content
    response: {text: "root:x:0:0:root:/root:/bin/sh\n"}
findings:
  - {rule: artifact-traversal, severity: violation, cause: outside-content, blame: server}
