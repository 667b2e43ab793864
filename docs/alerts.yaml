# Alert rules for uhp-probe. Add this file to rule_files, and scrape under the job name uhp-probe.
groups:
  - name: uhp-probe
    rules:
      - alert: UHPViolation
        expr: >-
          sum by (job, rule) (
            increase(uhp_probe_findings_total{severity="violation", state="active"}[15m])
            - increase(uhp_probe_retractions_total{severity="violation", state="active"}[15m])
            or increase(uhp_probe_findings_total{severity="violation", state="active"}[15m])
          ) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.rule }} was violated. The web UI has the evidence and the fix."

      - alert: UHPRepeatedWarning
        expr: >-
          sum by (job, rule) (
            increase(uhp_probe_findings_total{severity="warning", state="active"}[1h])
            - increase(uhp_probe_retractions_total{severity="warning", state="active"}[1h])
            or increase(uhp_probe_findings_total{severity="warning", state="active"}[1h])
          ) >= 10
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.rule }} reported ten warnings or more within an hour."

      - alert: UHPServerFailing
        expr: |
          sum by (job) (rate(uhp_probe_exchanges_total{source="client", status=~"5xx|unreachable"}[5m]))
            / sum by (job) (rate(uhp_probe_exchanges_total{source="client"}[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: More than 5% of requests get a 5xx or no response from the server.

      - alert: UHPSlowFirstEvent
        expr: |
          histogram_quantile(0.95, sum by (job, le) (
            rate(uhp_probe_time_to_first_event_seconds_bucket{source="client", route="POST /v1/responses"}[10m]))) > 10
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: More than 5% of streamed tasks wait over 10 s for their first event.

      - alert: UHPProbeLosingData
        expr: increase(uhp_probe_any_loss_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} dropped or did not inspect some data. See uhp_probe_losses_total for the reason."

      - alert: UHPProbeDown
        expr: up{job="uhp-probe"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is not responding, so traffic through it may be failing."
