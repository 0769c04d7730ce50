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
          allow: [hongbao/internal/access, hongbao/internal/apierr, hongbao/internal/app, hongbao/internal/archive, hongbao/internal/auth, hongbao/internal/books, hongbao/internal/calendar, hongbao/internal/campaign, hongbao/internal/check, hongbao/internal/collector, hongbao/internal/money, hongbao/internal/packet, hongbao/internal/paging, hongbao/internal/store, hongbao/internal/verify, hongbao/internal/webhook]
        app:
          files: ["**/internal/app/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/graph, hongbao/internal/access, hongbao/internal/auth, hongbao/internal/catalog, hongbao/internal/gate, hongbao/internal/grab, hongbao/internal/httpserver, hongbao/internal/ledger, hongbao/internal/live, hongbao/internal/metrics, hongbao/internal/quota, hongbao/internal/service, hongbao/internal/store, hongbao/internal/webhook]
        httpserver:
          files: ["**/internal/httpserver/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/graph, hongbao/internal/access, hongbao/internal/apierr, hongbao/internal/auth, hongbao/internal/cache, hongbao/internal/quota, hongbao/web]
        graph:
          files: ["**/graph/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/graph/model, hongbao/internal/access, hongbao/internal/apierr, hongbao/internal/batch, hongbao/internal/cache, hongbao/internal/calendar, hongbao/internal/campaign, hongbao/internal/check, hongbao/internal/live, hongbao/internal/metrics, hongbao/internal/money, hongbao/internal/packet, hongbao/internal/paging, hongbao/internal/quota, hongbao/internal/service, hongbao/internal/staff]
        service:
          files: ["**/internal/service/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/internal/access, hongbao/internal/apierr, hongbao/internal/batch, hongbao/internal/campaign, hongbao/internal/catalog, hongbao/internal/check, hongbao/internal/gate, hongbao/internal/grab, hongbao/internal/ledger, hongbao/internal/live, hongbao/internal/metrics, hongbao/internal/money, hongbao/internal/packet, hongbao/internal/paging, hongbao/internal/quota, hongbao/internal/staff, hongbao/internal/store]
        grab:
          files: ["**/internal/grab/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/internal/access, hongbao/internal/apierr, hongbao/internal/batch, hongbao/internal/cache, hongbao/internal/campaign, hongbao/internal/catalog, hongbao/internal/check, hongbao/internal/gate, hongbao/internal/ledger, hongbao/internal/metrics, hongbao/internal/money, hongbao/internal/packet, hongbao/internal/paging, hongbao/internal/staff, hongbao/internal/store]
        live:
          files: ["**/internal/live/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/internal/apierr, hongbao/internal/campaign, hongbao/internal/catalog, hongbao/internal/metrics, hongbao/internal/packet, hongbao/internal/paging]
        webhook:
          files: ["**/internal/webhook/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/internal/access, hongbao/internal/apierr, hongbao/internal/campaign, hongbao/internal/check, hongbao/internal/ledger, hongbao/internal/metrics, hongbao/internal/money, hongbao/internal/packet, hongbao/internal/paging, hongbao/internal/staff, hongbao/internal/store]
        archive:
          files: ["**/internal/archive/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/ent, hongbao/internal/books, hongbao/internal/calendar, hongbao/internal/ledger, hongbao/internal/paging, hongbao/internal/store]
        books:
          files: ["**/internal/books/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/ent, hongbao/internal/access, hongbao/internal/apierr, hongbao/internal/campaign, hongbao/internal/check, hongbao/internal/money, hongbao/internal/packet, hongbao/internal/paging, hongbao/internal/staff, hongbao/internal/store]
        verify:
          files: ["**/internal/verify/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/internal/access, hongbao/internal/apierr, hongbao/internal/campaign, hongbao/internal/check, hongbao/internal/money, hongbao/internal/packet, hongbao/internal/paging, hongbao/internal/staff]
        catalog:
          files: ["**/internal/catalog/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/internal/access, hongbao/internal/apierr, hongbao/internal/batch, hongbao/internal/cache, hongbao/internal/campaign, hongbao/internal/check, hongbao/internal/money, hongbao/internal/packet, hongbao/internal/paging, hongbao/internal/staff, hongbao/internal/store]
        gate:
          files: ["**/internal/gate/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/internal/batch, hongbao/internal/cache, hongbao/internal/campaign, hongbao/internal/metrics, hongbao/internal/packet]
        ledger:
          files: ["**/internal/ledger/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/ent, hongbao/internal/access, hongbao/internal/apierr, hongbao/internal/batch, hongbao/internal/calendar, hongbao/internal/campaign, hongbao/internal/check, hongbao/internal/money, hongbao/internal/packet, hongbao/internal/paging, hongbao/internal/staff, hongbao/internal/store]
        store:
          files: ["**/internal/store/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/ent, hongbao/internal/access, hongbao/internal/apierr, hongbao/internal/batch, hongbao/internal/calendar, hongbao/internal/campaign, hongbao/internal/check, hongbao/internal/money, hongbao/internal/packet, hongbao/internal/paging, hongbao/internal/staff]
        quota:
          files: ["**/internal/quota/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/internal/access, hongbao/internal/apierr, hongbao/internal/batch, hongbao/internal/cache, hongbao/internal/metrics]
        auth:
          files: ["**/internal/auth/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/internal/access, hongbao/internal/apierr, hongbao/internal/cache, hongbao/internal/check]
        batch:
          files: ["**/internal/batch/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/internal/apierr]
        cache:
          files: ["**/internal/cache/**", "!$test"]
          list-mode: lax
          deny: *others
        calendar:
          files: ["**/internal/calendar/**", "!$test"]
          list-mode: lax
          deny: *others
        collector:
          files: ["**/internal/collector/**", "!$test"]
          list-mode: lax
          deny: *others
        metrics:
          files: ["**/internal/metrics/**", "!$test"]
          list-mode: lax
          deny: *others
        campaign:
          files: ["**/internal/campaign/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/internal/access, hongbao/internal/apierr, hongbao/internal/calendar, hongbao/internal/check, hongbao/internal/money, hongbao/internal/packet]
        packet:
          files: ["**/internal/packet/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/internal/access, hongbao/internal/apierr, hongbao/internal/check, hongbao/internal/money, hongbao/internal/paging]
        staff:
          files: ["**/internal/staff/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/internal/apierr, hongbao/internal/check]
        money:
          files: ["**/internal/money/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/internal/apierr, hongbao/internal/calendar, hongbao/internal/check, hongbao/internal/paging]
        access:
          files: ["**/internal/access/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/internal/apierr, hongbao/internal/check]
        paging:
          files: ["**/internal/paging/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/internal/apierr]
        check:
          files: ["**/internal/check/**", "!$test"]
          list-mode: lax
          deny: *others
          allow: [hongbao/internal/apierr]
        apierr:
          files: ["**/internal/apierr/**", "!$test"]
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
