package traffictest

import (
	"slices"
	"sync"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
)

// Sink is a finding.Sink that retains what it receives. Read its fields only after the traffic has ended.
type Sink struct {
	finding.NopSink
	mu       sync.Mutex
	Findings []*finding.Finding
	// Exchanges has each exchange at its end, and a stream also when it opens.
	Exchanges    []*finding.Exchange
	Measurements []time.Duration
}

// OnStreamOpen implements finding.Sink.
func (s *Sink) OnStreamOpen(x *finding.Exchange) { s.OnExchangeEnd(x) }

// OnFinding implements finding.Sink.
func (s *Sink) OnFinding(f *finding.Finding) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Findings = append(s.Findings, f)
}

// OnMeasurement implements finding.Sink.
func (s *Sink) OnMeasurement(_ finding.Measurement, value time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Measurements = append(s.Measurements, value)
}

// OnExchangeEnd implements finding.Sink.
func (s *Sink) OnExchangeEnd(x *finding.Exchange) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Exchanges = append(s.Exchanges, x)
}

// GetFindings returns a copy of Findings. It is safe to call while traffic flows.
func (s *Sink) GetFindings() []*finding.Finding {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.Findings)
}
