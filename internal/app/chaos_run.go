package app

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/platform/subprocess"
	"github.com/uhp-probe/uhp-probe/probes/chaos"
)

// runCommand runs the command through a new proxy on p, with the fault inject unless that is empty.
func (c *chaosSession) runCommand(ctx context.Context, p *pipeline, inject string, timeout time.Duration) (*chaos.Run, error) {
	exchanges := &exchangeSummary{}
	p.hasSubprocess, p.outputs = true, append(p.outputs, exchanges)
	p.config.RecordMaxSize = math.MaxInt64 // playback reads one file
	if inject != "" {
		p.config.Inject = []string{inject}
	}
	s := newService(p)
	// Injected faults and repeated IDs belong in neither the history nor telemetry, so those components do not start.
	err := s.startComponents(nil, func() error {
		s.observer = traffic.NewMultiObserver(s.observer, &c.secrets)
		return nil
	})
	if err != nil {
		return nil, err
	}

	commandCtx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	run, start := &chaos.Run{}, time.Now()
	status, err := subprocess.RunCaptured(commandCtx, c.options.Argv, subprocess.Proxy{
		URL: s.url, Upstream: p.config.Upstream, Intercept: p.config.Intercept, CA: c.authority.EncodePEM(),
	}, &run.Stdout, &run.Stderr)
	run.ExitStatus, run.Duration, run.IsTimedOut = status, min(time.Since(start), timeout), errors.Is(err, context.DeadlineExceeded)
	s.drainConnections(ctx)
	p.stopComponents()
	if err != nil && !run.IsTimedOut {
		return nil, err
	}

	run.Traffic, run.IsInjected = exchanges.getTraffic(), inject != "" && p.injector.GetInjectionCount() > 0
	run.Findings = slices.DeleteFunc(p.collector.ListAggregates(), func(f report.Aggregate) bool {
		return f.Blame != finding.Client || f.GetExemptionReason() != ""
	})
	if s.playbackServer != nil {
		result := s.playbackServer.GetResult()
		if len(result.Unmatched) > 0 {
			run.Unmatched = result.Unmatched[0].String()
		}
		run.RepeatedTaskCount = result.RepeatedTaskCount
	}
	return run, nil
}

// exchangeSummary is a finding.Sink that collects a chaos.Traffic.
type exchangeSummary struct {
	finding.NopSink
	mu          sync.Mutex
	counts      chaos.Traffic
	taskStarts  []time.Time
	firstStream *finding.Exchange
}

func (s *exchangeSummary) OnExchangeEnd(x *finding.Exchange) {
	if !x.IsUHP {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts.RequestCount++
	s.counts.EventCount += x.EventCount
	if x.Route == "POST /v1/responses" {
		s.taskStarts = append(s.taskStarts, x.Start)
		if x.Timeline != nil && (s.firstStream == nil || x.Start.Before(s.firstStream.Start)) {
			s.firstStream = x
		}
	}
}

func (s *exchangeSummary) getTraffic() chaos.Traffic {
	s.mu.Lock()
	defer s.mu.Unlock()
	result := s.counts
	if s.firstStream == nil {
		return result
	}
	for _, start := range s.taskStarts {
		if start.Before(s.firstStream.Start) {
			result.Stream.TaskIndex++
		}
	}
	entries, _ := s.firstStream.Timeline.GetEntries()
	for _, entry := range entries {
		if entry.Kind.IsEvent() {
			result.Stream.Events = append(result.Stream.Events, entry.Kind)
		}
	}
	return result
}
