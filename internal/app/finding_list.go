package app

import (
	"slices"
	"sync"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
)

// findingList is a finding.Sink that retains the findings of one short scenario.
type findingList struct {
	finding.NopSink
	mu       sync.Mutex
	findings []*finding.Finding
}

func (l *findingList) OnFinding(f *finding.Finding) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.findings = append(l.findings, f)
}

func (l *findingList) getFindings() []*finding.Finding {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.findings)
}
