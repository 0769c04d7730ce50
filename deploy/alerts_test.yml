# Run by `promtool test rules`.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'hongbao_bypassed_grabs_total{instance="a"}', values: 0+100x10 }
      - { series: 'hongbao_bypassed_grabs_total{instance="b"}', values: 0 5+0x9 }
      - { series: 'hongbao_webhook_lag_seconds{instance="a"}', values: 0+0x10 }
      - { series: 'hongbao_webhook_lag_seconds{instance="b"}', values: 0+60x10 }
    alert_rule_test:
      - alertname: HongbaoRedisBypassed
        eval_time: 10m
        exp_alerts:
          - exp_labels: { instance: a, severity: warning }
            exp_annotations:
              summary: "a grabs without Redis. No money is at risk, but losers now load Postgres."
      - alertname: HongbaoWebhooksLate
        eval_time: 5m
        exp_alerts: []
      - alertname: HongbaoWebhooksLate
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: "Events are waiting for the webhook receiver."
