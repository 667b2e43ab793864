# promtool test rules docs/alerts_test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: the first violation fires and clears, and suppressed or baseline ones never fire
    interval: 1m
    input_series:
      - {series: 'uhp_probe_findings_total{job="j", rule="stream-buffered", severity="violation", state="active"}', values: 0x4 1x30}
      - {series: 'uhp_probe_findings_total{job="j", rule="stream-sequence", severity="violation", state="suppressed"}', values: 0+1x35}
      - {series: 'uhp_probe_findings_total{job="j", rule="error-envelope", severity="violation", state="baseline"}', values: 0+1x35}
    alert_rule_test:
      - {alertname: UHPViolation, eval_time: 4m}
      - alertname: UHPViolation
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: j, rule: stream-buffered, severity: critical}
            exp_annotations: {summary: stream-buffered was violated. The web UI has the evidence and the fix.}
      - {alertname: UHPViolation, eval_time: 25m}

  - name: a retracted finding does not fire
    interval: 1m
    input_series:
      - {series: 'uhp_probe_findings_total{job="j", rule="stream-keepalive", severity="warning", state="active"}', values: 0+1x20}
      - {series: 'uhp_probe_retractions_total{job="j", rule="stream-keepalive", severity="warning", state="active"}', values: 0+1x20}
    alert_rule_test:
      - {alertname: UHPRepeatedWarning, eval_time: 20m}

  - name: only a warning that repeats fires
    interval: 1m
    input_series:
      - {series: 'uhp_probe_findings_total{job="j", rule="stream-keepalive", severity="warning", state="active"}', values: 0+1x20}
      - {series: 'uhp_probe_findings_total{job="j", rule="stream-cache-control", severity="warning", state="active"}', values: 0x4 1x15}
    alert_rule_test:
      - {alertname: UHPViolation, eval_time: 20m}
      - alertname: UHPRepeatedWarning
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: j, rule: stream-keepalive, severity: warning}
            exp_annotations: {summary: stream-keepalive reported ten warnings or more within an hour.}

  - name: the server's failures count for clients only
    interval: 1m
    input_series:
      - {series: 'uhp_probe_exchanges_total{job="bad", source="client", status="2xx"}', values: 0+90x20}
      - {series: 'uhp_probe_exchanges_total{job="bad", source="client", status="unreachable"}', values: 0+10x20}
      - {series: 'uhp_probe_exchanges_total{job="good", source="client", status="2xx"}', values: 0+99x20}
      - {series: 'uhp_probe_exchanges_total{job="good", source="client", status="5xx"}', values: 0+1x20}
      - {series: 'uhp_probe_exchanges_total{job="good", source="probe", status="5xx"}', values: 0+50x20}
    alert_rule_test:
      - {alertname: UHPServerFailing, eval_time: 5m}
      - alertname: UHPServerFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: bad, severity: critical}
            exp_annotations: {summary: More than 5% of requests get a 5xx or no response from the server.}

  - name: a slow first event
    interval: 1m
    input_series:
      - {series: 'uhp_probe_time_to_first_event_seconds_bucket{job="slow", source="client", route="POST /v1/responses", le="10"}', values: 0+8x20}
      - {series: 'uhp_probe_time_to_first_event_seconds_bucket{job="slow", source="client", route="POST /v1/responses", le="20"}', values: 0+10x20}
      - {series: 'uhp_probe_time_to_first_event_seconds_bucket{job="slow", source="client", route="POST /v1/responses", le="+Inf"}', values: 0+10x20}
      - {series: 'uhp_probe_time_to_first_event_seconds_bucket{job="fast", source="client", route="POST /v1/responses", le="10"}', values: 0+10x20}
      - {series: 'uhp_probe_time_to_first_event_seconds_bucket{job="fast", source="client", route="POST /v1/responses", le="+Inf"}', values: 0+10x20}
    alert_rule_test:
      - alertname: UHPSlowFirstEvent
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: slow, severity: warning}
            exp_annotations: {summary: More than 5% of streamed tasks wait over 10 s for their first event.}

  - name: the probe's own health
    interval: 1m
    input_series:
      - {series: 'uhp_probe_any_loss_total{instance="a"}', values: 0x4 1x5}
      - {series: 'up{job="uhp-probe", instance="a"}', values: 1x4 0x5}
      - {series: 'up{job="another", instance="b"}', values: 0x10}
    alert_rule_test:
      - {alertname: UHPProbeLosingData, eval_time: 4m}
      - alertname: UHPProbeLosingData
        eval_time: 5m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: a dropped or did not inspect some data. See uhp_probe_losses_total for the reason.}
      - {alertname: UHPProbeDown, eval_time: 6m}
      - alertname: UHPProbeDown
        eval_time: 8m
        exp_alerts:
          - exp_labels: {job: uhp-probe, instance: a, severity: critical}
            exp_annotations: {summary: "a is not responding, so traffic through it may be failing."}
