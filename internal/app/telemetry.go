package app

import (
	"github.com/uhp-probe/uhp-probe/internal/output/telemetry"
	"github.com/uhp-probe/uhp-probe/rules"
)

func (s *service) startTelemetry() error {
	if s.config.Admin != "" {
		metrics := telemetry.NewMetrics(rules.Catalog.ListIDs(), s.getRuleCounts, &s.losses)
		s.metrics, s.outputs = metrics, append(s.outputs, metrics)
	}

	tracer, err := telemetry.StartTracer(s.console, &s.losses)
	if err != nil {
		// The OTEL_* variables may be intended for the subprocess of exec, so an invalid one is not fatal.
		s.console.Warnf("no spans are exported: %v", err)
	}
	if tracer != nil {
		s.outputs = append(s.outputs, tracer)
		s.onClose(tracer.Close)
	}
	return nil
}
