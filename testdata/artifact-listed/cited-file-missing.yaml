about: The listing lacks the file of an earlier task.
exchanges:
  - request: GET /v1/uhp
    response:
      json:
        object: uhp.discovery
        protocol: uhp
        versions: [2026-08-11]
        default_version: 2026-08-11
        conformance_class: full
        capabilities: {streaming: true, sessions: true, cancellation: true, files_input: true, files_output: true,
          session_listing: true, harness_management: true, session_sharing: true, idempotency: true}
  - request: POST /v1/responses
    json: {input: Hello, metadata: {harness_id: chrn_1}}
    response:
      json:
        id: resp_1
        object: response
        created_at: 1798761600
        status: completed
        model: m
        usage: null
        metadata: {session_id: sess_1}
        output:
          - type: message
            content:
              - {type: output_text, text: Done., annotations: [{type: container_file_citation, file_id: file_1, filename: a.txt}]}
  - request: GET /v1/sessions/sess_1/files
    response: {json: {files: [{id: file_2, container_id: cntr_1, filename: b.txt, bytes: 6}]}}
findings:
  - {rule: artifact-listed, severity: warning, cause: earlier-files-missing}
