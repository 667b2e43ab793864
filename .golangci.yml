version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    # The import directions of docs/architecture.md. Tests may import anything.
    depguard:
      rules:
        platform:
          files: ["${base-path}/internal/platform/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/uhp-probe/uhp-probe/internal/platform/
          deny:
            - {pkg: github.com/uhp-probe/uhp-probe/, desc: platform is the lowest layer}
        core-and-wire:
          files: ["${base-path}/internal/core/**", "${base-path}/internal/wire/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/uhp-probe/uhp-probe/internal/core/
            - github.com/uhp-probe/uhp-probe/internal/wire/
            - github.com/uhp-probe/uhp-probe/internal/platform/
          deny:
            - {pkg: github.com/uhp-probe/uhp-probe/, desc: core and wire depend only on each other and on platform}
        mock:
          files: ["${base-path}/internal/mock/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/uhp-probe/uhp-probe/internal/mock/
            - github.com/uhp-probe/uhp-probe/internal/platform/
          deny:
            - {pkg: github.com/uhp-probe/uhp-probe/, desc: the mock server is an independent oracle}
        config:
          files: ["${base-path}/config/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/uhp-probe/uhp-probe/internal/core/
            - github.com/uhp-probe/uhp-probe/internal/wire/
            - github.com/uhp-probe/uhp-probe/internal/platform/
          deny:
            - {pkg: github.com/uhp-probe/uhp-probe/, desc: config imports neither the engine nor an output}
        proxy:
          files: ["${base-path}/proxy/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/uhp-probe/uhp-probe/internal/core/
            - github.com/uhp-probe/uhp-probe/internal/wire/
            - github.com/uhp-probe/uhp-probe/internal/platform/
            - github.com/uhp-probe/uhp-probe/proxy
          deny:
            - {pkg: github.com/uhp-probe/uhp-probe/, desc: the proxy knows no rule}
        capture:
          files: ["${base-path}/internal/capture/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/uhp-probe/uhp-probe/internal/core/
            - github.com/uhp-probe/uhp-probe/internal/wire/
            - github.com/uhp-probe/uhp-probe/internal/platform/
            - github.com/uhp-probe/uhp-probe/internal/capture/
          deny:
            - {pkg: github.com/uhp-probe/uhp-probe/, desc: capture imports neither rules nor an output}
        store:
          files: ["${base-path}/internal/store/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/uhp-probe/uhp-probe/internal/core/
            - github.com/uhp-probe/uhp-probe/internal/wire/
            - github.com/uhp-probe/uhp-probe/internal/platform/
            - github.com/uhp-probe/uhp-probe/internal/store
            - github.com/uhp-probe/uhp-probe/rules/factstore
          deny:
            - {pkg: github.com/uhp-probe/uhp-probe/, desc: a store imports neither the engine nor an output}
        output:
          files: ["${base-path}/internal/output/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/uhp-probe/uhp-probe/internal/core/
            - github.com/uhp-probe/uhp-probe/internal/wire/
            - github.com/uhp-probe/uhp-probe/internal/platform/
            - github.com/uhp-probe/uhp-probe/internal/output/
            - github.com/uhp-probe/uhp-probe/internal/store
          deny:
            - {pkg: github.com/uhp-probe/uhp-probe/, desc: an output does not import the engine}
        engine:
          files: ["${base-path}/rules/engine/**", "${base-path}/rules/factstore/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/uhp-probe/uhp-probe/internal/core/
            - github.com/uhp-probe/uhp-probe/internal/wire/
            - github.com/uhp-probe/uhp-probe/internal/platform/
            - github.com/uhp-probe/uhp-probe/rules/factstore
          deny:
            - {pkg: github.com/uhp-probe/uhp-probe/, desc: the engine knows no individual rule}
        rule-family:
          files: ["${base-path}/rules/*/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/uhp-probe/uhp-probe/internal/core/
            - github.com/uhp-probe/uhp-probe/internal/wire/
            - github.com/uhp-probe/uhp-probe/internal/platform/
            - github.com/uhp-probe/uhp-probe/rules/engine
            - github.com/uhp-probe/uhp-probe/rules/facts
            - github.com/uhp-probe/uhp-probe/rules/sharedcheck
          deny:
            - {pkg: github.com/uhp-probe/uhp-probe/, desc: a rule family does not import another family}
        probes:
          files: ["${base-path}/probes/**", "!$test"]
          deny:
            - {pkg: github.com/uhp-probe/uhp-probe/proxy, desc: probes send their own requests}
            - {pkg: github.com/uhp-probe/uhp-probe/internal/app, desc: probes send their own requests}
        binary:
          files: ["$all", "!${base-path}/internal/devtools/**", "!$test"]
          deny:
            - {pkg: github.com/uhp-probe/uhp-probe/internal/devtools, desc: devtools is not linked into the binary}
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  allow-parallel-runners: true
