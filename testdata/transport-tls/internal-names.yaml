about: Names that are not public give warnings, which fold into one.
exchanges:
  - request: GET /v1/harnesses
    host: gateway:8080
    response: {json: {harnesses: []}}
  - request: GET /v1/models
    host: gateway.agents
    response: {json: {backends: {}}}
  - request: GET /v1/models
    host: gateway.agents.svc.cluster.local
    response: {json: {backends: {}}}
findings:
  - {rule: transport-tls, severity: warning, cause: plain-internal, route: "*", count: 3}
