version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    # Imports point one way. Each package may import, of this module, only what is listed.
    depguard:
      rules:
        cli:
          files: ["**/internal/cli/**", "!$test"]
          list-mode: lax
          deny: &others [{ pkg: hongbao, desc: see the layout in docs/architecture.md }]
          allow: [hongbao/internal/app, hongbao/internal/auth, hongbao/internal/books, hongbao/internal/packet, hongbao/internal/store]
        app:
          files: ["**/internal/app/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/graph, hongbao/internal/auth, hongbao/internal/catalog, hongbao/internal/gate, hongbao/internal/grab, hongbao/internal/httpserver, hongbao/internal/ledger, hongbao/internal/live, hongbao/internal/metrics, hongbao/internal/service, hongbao/internal/store, hongbao/internal/webhook]
        httpserver:
          files: ["**/internal/httpserver/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/graph, hongbao/internal/auth, hongbao/internal/batch, hongbao/internal/packet, hongbao/web]
        graph:
          files: ["**/graph/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/graph/model, hongbao/internal/auth, hongbao/internal/batch, hongbao/internal/cache, hongbao/internal/metrics, hongbao/internal/packet, hongbao/internal/service]
        service:
          files: ["**/internal/service/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/internal/auth, hongbao/internal/batch, hongbao/internal/catalog, hongbao/internal/gate, hongbao/internal/grab, hongbao/internal/ledger, hongbao/internal/live, hongbao/internal/metrics, hongbao/internal/packet, hongbao/internal/store]
        grab:
          files: ["**/internal/grab/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/internal/batch, hongbao/internal/cache, hongbao/internal/catalog, hongbao/internal/gate, hongbao/internal/ledger, hongbao/internal/metrics, hongbao/internal/packet, hongbao/internal/store]
        live:
          files: ["**/internal/live/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/internal/catalog, hongbao/internal/metrics, hongbao/internal/packet]
        webhook:
          files: ["**/internal/webhook/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/internal/ledger, hongbao/internal/metrics, hongbao/internal/packet, hongbao/internal/store]
        books:
          files: ["**/internal/books/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/ent, hongbao/internal/packet, hongbao/internal/store]
        catalog:
          files: ["**/internal/catalog/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/internal/batch, hongbao/internal/cache, hongbao/internal/packet, hongbao/internal/store]
        gate:
          files: ["**/internal/gate/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/internal/batch, hongbao/internal/cache, hongbao/internal/metrics, hongbao/internal/packet]
        ledger:
          files: ["**/internal/ledger/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/ent, hongbao/internal/batch, hongbao/internal/packet, hongbao/internal/store]
        store:
          files: ["**/internal/store/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/ent, hongbao/internal/batch, hongbao/internal/packet]
        auth:
          files: ["**/internal/auth/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/internal/cache, hongbao/internal/packet]
        batch:
          files: ["**/internal/batch/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/internal/packet]
        cache:
          files: ["**/internal/cache/**", "!$test"]
          list-mode: lax
          deny: *others
        metrics:
          files: ["**/internal/metrics/**", "!$test"]
          list-mode: lax
          deny: *others
        packet:
          files: ["**/internal/packet/**", "!$test"]
          list-mode: lax
          deny: *others
  exclusions:
    generated: strict

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [hongbao]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
