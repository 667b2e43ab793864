about: The message names a host inside the cluster.
exchanges:
  - request: GET /v1/models
    response:
      status: 503
      json: {error: {type: server_error, code: harness_unavailable, message: Cannot reach runner.prod.svc.cluster.local}}
findings:
  - {rule: error-leak, severity: warning, cause: internal-host}
