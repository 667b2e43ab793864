# Settings for `uhp-probe run --config uhp-probe.example.yaml`.
# A flag overrides a UHP_PROBE_* variable, which overrides this file.
# A line that is commented out shows a default, unless it is marked as an example.

## Where traffic goes

upstream: http://127.0.0.1:8080
# intercept: [api.example.com, staging.example.com:8443]  # example: more hosts to decrypt and inspect
# preserve-host: false
# upstream-proxy: http://proxy.example.com:3128  # example: for a password, prefer UHP_PROBE_UPSTREAM_PROXY
# upstream-ca: certs/ca.pem          # example: trusted besides the system's roots
# upstream-cert: certs/client.pem    # example: for a server that asks for a client certificate
# upstream-key: certs/client.key     # example

## Listeners

# listen: 127.0.0.1:8787
# admin: 127.0.0.1:8788              # or off
# admin-token: change-me             # example: needed off loopback; prefer UHP_PROBE_ADMIN_TOKEN
# tls-cert: certs/server.pem         # example
# tls-key: certs/server.key          # example
# max-connections: 10000
# memory-limit: 512MiB               # example: by default GOMEMLIMIT, or the cgroup's limit
# shutdown-delay: 0s                 # time for a load balancer to deregister
# drain: 10s

## Evaluation

# cancel-grace: 90s
# max-silence: 35s
# active: false                      # send read-only probes
# active-dry-run: false              # only list them
# second-token: change-me            # example: another principal's; prefer UHP_PROBE_SECOND_TOKEN

## Output

# report: [uhp.json, uhp.xml, uhp.sarif, uhp.md]  # example: the extension picks the format
# sarif-location: nginx.conf         # example: the file that SARIF results point at
# fail-on: violation                 # or warning, or never
# allow-incomplete: false
# log-format: text                   # or json
# quiet: false
# record: traffic.jsonl              # example: holds prompts and output
# record-redact: false
# record-max-size: 256MiB
# playback: ""                       # a recording to serve in place of upstream
# playback-speed: 1
# playback-ignore: [metadata.nonce]  # example

## Test the client

# inject:                            # example: see --list-faults
#   - split
#   - status:code=429,retry-after=2,first=1

## State

# state-dir: ~/uhp-probe             # example
# history-max-age: 30d
# history-max-size: 512MiB
# redis: redis://127.0.0.1:6379      # example: shared by replicas

## Known faults

# baseline: baseline.json            # example: fail only on findings that this report lacks
# unsupported: [session_sharing]     # example: the run fails if discovery declares it true

# rules:                             # example: violation, warning or off
#   version-header: warning
#   artifact-disposition: off

# suppressions:                      # example: still reported, but they fail no run
#   - rule: stream-buffered
#     route: POST /v1/responses
#     reason: The staging CDN buffers until its upgrade.
#     expires: 2027-03-31
