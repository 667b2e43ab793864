about: A failed task quotes what has the form of a provider's key.
define:
  - &ask {input: Hello, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], metadata: {session_id: sess_1}}
  - &broken {<<: *running, status: failed, usage: null, error: {type: harness_error, code: harness_error, message: The harness exited.}}
exchanges:
  - request: POST /v1/responses
    json: *ask
    response: {json: {<<: *broken, error: {type: harness_error, code: provider_error, message: Rejected sk-proj-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}}}
findings:
  - {rule: auth-credential-echo, severity: warning, cause: provider-key}
