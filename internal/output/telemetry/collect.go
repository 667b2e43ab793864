package telemetry

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
)

// These metrics are counted by other packages, and read at each scrape.
var (
	outcomesDesc = prometheus.NewDesc(metricPrefix+"rule_outcomes",
		"Exchanges that a rule has evaluated. It is a gauge because later evidence can change an outcome.", []string{"rule", "outcome"}, nil)
	lossesDesc = prometheus.NewDesc(metricPrefix+"losses_total",
		"Data dropped or not inspected to avoid blocking traffic.", []string{"reason"}, nil)
	anyLossDesc = prometheus.NewDesc(metricPrefix+"any_loss_total",
		"The sum of all losses. It starts at zero, so that increase() detects the first loss.", nil, nil)
)

func collectRuleCounts(out chan<- prometheus.Metric, ruleCounts []finding.RuleCounts) {
	for _, counts := range ruleCounts {
		for outcome, n := range map[string]int64{"pass": counts.Passed, "fail": counts.Failed, "unverified": counts.Unverified, "error": counts.Errors} {
			if n != 0 {
				out <- prometheus.MustNewConstMetric(outcomesDesc, prometheus.GaugeValue, float64(n), counts.Rule, outcome)
			}
		}
	}
}

func collectLosses(out chan<- prometheus.Metric, losses map[string]int64) {
	var sum int64
	for reason, n := range losses {
		sum += n
		out <- prometheus.MustNewConstMetric(lossesDesc, prometheus.CounterValue, float64(n), reason)
	}
	out <- prometheus.MustNewConstMetric(anyLossDesc, prometheus.CounterValue, float64(sum))
}
