// Package app wires the components of each command: which sources feed the engine, which outputs it feeds, and the
// order in which they start and stop.
package app

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"slices"
	"sync"
	"time"

	"github.com/uhp-probe/uhp-probe/config"
	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/core/policy"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/output/console"
	"github.com/uhp-probe/uhp-probe/internal/platform/version"
	"github.com/uhp-probe/uhp-probe/internal/store/memory"
	"github.com/uhp-probe/uhp-probe/proxy/inject"
	"github.com/uhp-probe/uhp-probe/rules"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// closeTimeout is how long each component may take to flush. Any of them may block on a disk, pipe or peer.
const closeTimeout = 3 * time.Second

// A pipeline is what all commands share: the engines, then the user's policy, then the outputs.
type pipeline struct {
	config *config.Config
	target string
	// hasSubprocess is set under exec, whose command did not choose to use a proxy.
	hasSubprocess bool
	console       *console.Console
	losses        loss.Counter
	collector     report.Collector
	policy        *policy.Policy
	// injector is nil without --inject.
	injector *inject.Injector
	// inputPaths are the files that are replayed.
	inputPaths []string
	// playbackSource is nil without playback. A command may set it before startService, and must then close it.
	playbackSource *playbackSource
	// outputs may only grow before the first exchange.
	outputs finding.Sinks
	// additionalRules are added to the built-in rules of each new engine.
	additionalRules []engine.RuleSet
	closers         []func(context.Context) error
	// recent is nil unless the web UI or an HTML report needs it.
	recent     *memory.Store
	webUIURL   string
	closeAdmin func(context.Context) error

	mu      sync.Mutex
	engines []*engine.Engine
	// releasedCounts is the sum of the counts of released engines.
	releasedCounts []finding.RuleCounts
}

func newPipeline(cfg *config.Config, target string, stderr io.Writer) *pipeline {
	// http.Transport prints unexpected response bytes through the global logger, which could leak a body or block on stderr.
	log.SetOutput(io.Discard)
	p := &pipeline{config: cfg, target: target}
	p.losses.OnFirst = func(reason string) {
		p.console.Warnf("something was dropped or not inspected (%s); the summary will count every case", reason)
	}
	p.console = console.New(stderr, console.Options{JSON: cfg.LogFormat == "json", Quiet: cfg.Quiet, Losses: &p.losses})
	p.outputs = finding.Sinks{&p.collector, p.console}
	p.policy = policy.New(rules.Catalog, cfg.Policy, &p.outputs, p.console.Warnf)
	return p
}

// newEngine returns an engine with its own fact store. Thresholds that are zero in c come from the configuration.
func (p *pipeline) newEngine(c engine.Config, extraSinks ...finding.Sink) *engine.Engine {
	c.CancelGrace = cmp.Or(c.CancelGrace, p.config.CancelGrace)
	c.MaxSilence = cmp.Or(c.MaxSilence, p.config.MaxSilence)
	c.Losses, c.IsRuleDisabled = &p.losses, p.policy.IsRuleDisabled
	c.Logf = p.console.Errorf
	var sink finding.Sink = p.policy
	if len(extraSinks) > 0 {
		sink = append(finding.Sinks{p.policy}, extraSinks...)
	}
	e := rules.NewEngine(c, sink, p.additionalRules...)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.engines = append(p.engines, e)
	return e
}

// releaseEngine retains the counts of an engine and releases its memory.
func (p *pipeline) releaseEngine(done *engine.Engine) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.releasedCounts = finding.SumRuleCounts(p.releasedCounts, done.GetRuleCounts())
	p.engines = slices.DeleteFunc(p.engines, func(e *engine.Engine) bool { return e == done })
}

func (p *pipeline) getRuleCounts() []finding.RuleCounts {
	p.mu.Lock()
	defer p.mu.Unlock()
	sum := p.releasedCounts
	for _, engine := range p.engines {
		sum = finding.SumRuleCounts(sum, engine.GetRuleCounts())
	}
	return sum
}

// buildReport returns the report of the run so far.
func (p *pipeline) buildReport() *report.Report {
	return p.collector.BuildReport(report.RunInfo{
		Version: version.Get(), Target: p.target, FailOn: p.config.FailOn, AllowIncomplete: p.config.AllowIncomplete, Rules: rules.Catalog,
		RuleCounts: p.getRuleCounts(), Policy: p.policy.GetStatus(), Losses: p.losses.GetCounts(),
		FaultSpecifications: p.injector.ListSpecifications(),
	})
}

// onClose registers a component to stop. Components stop in reverse order of registration.
func (p *pipeline) onClose(stop func(context.Context) error) { p.closers = append(p.closers, stop) }

func (p *pipeline) stopComponents() {
	for _, stop := range slices.Backward(p.closers) {
		if err := callWithCloseTimeout(stop); err != nil {
			p.console.Warnf("while stopping: %v", err)
		}
	}
	p.closers = nil
}

func callWithCloseTimeout(stop func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	return stop(ctx)
}

// finalizeRun stops every component, writes the reports and prints the summary.
func (p *pipeline) finalizeRun() (*report.Report, error) {
	p.stopComponents()
	r := p.buildReport()
	err := p.writeReports(r)
	p.console.LogSummary(r)
	return r, err
}

// closeWithStatus ends a command. It logs err, if any, and returns the exit status.
func (p *pipeline) closeWithStatus(status int, err error) int {
	p.stopComponents()
	if p.closeAdmin != nil {
		// The admin listener stops last, so that its subscribers receive every finding.
		_ = callWithCloseTimeout(p.closeAdmin) // fails only for a subscriber that does not read
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		p.console.Errorf("%v", err)
	}
	_ = callWithCloseTimeout(p.console.Close) // with stderr blocked, the error cannot be logged
	if err != nil {
		return ExitCouldNotRun
	}
	return status
}

// ExitCouldNotRun is the exit status of a command that failed before it had a result.
const ExitCouldNotRun = 2
