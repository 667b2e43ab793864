about: Letter case and the charset do not matter.
exchanges:
  - request: GET /v1/harnesses
    response: {headers: {Content-Type: Application/JSON;charset=UTF-8}, json: {harnesses: []}}
  - request: GET /v1/harnesses
    response: {json: {harnesses: []}}
passes: [transport-json]
