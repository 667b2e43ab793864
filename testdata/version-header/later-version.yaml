about: Under an unknown later version the general rules keep their severity, and shapes are not evaluated.
version: 2027-06-01
exchanges:
  - request: GET /v1/uhp
    response: {json: {object: uhp.discovery, features: [streaming]}}
  - request: GET /v1/harnesses
    response: {json: {data: [{id: h-1}]}}
  - request: GET /v1/responses/resp_1
    response: {json: {id: resp_1, state: paused}}
  - request: GET /v1/harnesses/chrn_9
    response: {status: 404, json: {detail: Not Found}}
  - request: GET /v1/harnesses
    headers: {UHP-Version: 2026-08-11}
    response: {json: {harnesses: []}}
  - request: GET /v1/containers/cntr_1/files/file_1/content
    response: {headers: {Content-Disposition: attachment; filename=a.txt}, text: Hello.}
findings:
  - {rule: error-envelope, severity: violation, cause: no-envelope}
  - {rule: version-substituted, severity: violation, cause: swapped}
  - {rule: artifact-nosniff, severity: violation, cause: missing}
unverified: [discovery-shape, harness-shape, task-response-shape]
