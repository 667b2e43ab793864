package app

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/uhp-probe/uhp-probe/config"
	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockclient"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
	"github.com/uhp-probe/uhp-probe/internal/output/admin"
	"github.com/uhp-probe/uhp-probe/proxy"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// featuredFaults are the mock server faults whose findings the demo prints in full, at its end.
var featuredFaults = []string{"error-envelope", "artifact-traversal", "cancel-not-terminal", "stream-buffered-blocks"}

func isFeatured(scenario mockclient.Scenario) bool {
	return len(scenario.Faults) == 1 && slices.Contains(featuredFaults, scenario.Faults[0])
}

// RunDemo sends healthy traffic and then each headline fault through the proxy, and prints the findings. With an
// admin address, it then serves the web UI until ctx ends.
func RunDemo(ctx context.Context, cfg *config.Config, stderr io.Writer) int {
	cfg.FailOn = report.OnViolation
	p := newPipeline(cfg, "the mock server", stderr)
	// Scenarios run concurrently, so their findings are collected and printed in order.
	p.outputs = finding.Sinks{&p.collector}
	return p.closeWithStatus(0, runDemo(ctx, p))
}

func runDemo(ctx context.Context, p *pipeline) error {
	if err := p.openAdmin(admin.Options{BuildReport: p.buildReport}); err != nil {
		return err
	}
	all := mockclient.ListScenarios()
	last := slices.DeleteFunc(slices.Clone(all), func(s mockclient.Scenario) bool { return !isFeatured(s) })
	slices.Reverse(last)
	scenarios := append(slices.DeleteFunc(all, isFeatured), last...)

	p.console.Infof("running %d scenarios: a scripted client, the proxy, and a mock server with one fault or none", len(scenarios))
	if err := p.runScenarios(ctx, scenarios); err != nil {
		return err
	}
	p.console.Infof("next, your own server: uhp-probe run --upstream URL")
	if err := p.writeReports(p.buildReport()); err != nil {
		return err
	}
	p.serveWebUIUntilDone(ctx)
	return nil
}

// runScenarios runs scenarios concurrently, and prints each result after those of its predecessors.
func (p *pipeline) runScenarios(ctx context.Context, scenarios []mockclient.Scenario) error {
	const maxConcurrent = 12
	group, ctx := errgroup.WithContext(ctx)
	running := semaphore.NewWeighted(maxConcurrent)
	previous := make(chan struct{})
	close(previous)
	for _, scenario := range scenarios {
		if running.Acquire(ctx, 1) != nil {
			break
		}
		predecessorDone, done := previous, make(chan struct{})
		previous = done
		group.Go(func() error {
			defer close(done)
			found, err := p.runScenarioWithRetries(ctx, scenario)
			running.Release(1)
			<-predecessorDone
			if err != nil {
				return fmt.Errorf("scenario %q: %w", scenario.Title, err)
			}
			p.printScenario(scenario, found)
			return nil
		})
	}
	return group.Wait()
}

// runScenarioWithRetries repeats a scenario whose fault gave no finding. The mock's delays exceed their thresholds by
// only about 0.5 s, and a stall of this process is subtracted from them.
func (p *pipeline) runScenarioWithRetries(ctx context.Context, scenario mockclient.Scenario) (found []*finding.Finding, err error) {
	const maxAttempts = 4
	for range maxAttempts {
		if found, err = p.runScenario(ctx, scenario); err != nil || scenario.Rule == "" || len(found) > 0 {
			break
		}
	}
	return found, err
}

func (p *pipeline) runScenario(ctx context.Context, scenario mockclient.Scenario) ([]*finding.Finding, error) {
	var found findingList
	scenarioEngine := p.newEngine(engine.Config{CancelGrace: mockclient.CancelGrace, MaxSilence: mockclient.MaxSilence}, &found)
	defer p.releaseEngine(scenarioEngine)
	err := runThroughProxy(scenario.GetServerOptions(), scenarioEngine, func(client *http.Client, baseURL string) error {
		return scenario.Run(ctx, client, baseURL, mockserver.DefaultToken)
	})
	return found.getFindings(), err
}

// runThroughProxy starts a mock server behind a proxy, calls play with a client for it, and stops both.
func runThroughProxy(options mockserver.Options, observer traffic.Observer, play func(*http.Client, string) error) error {
	const anyPort = "127.0.0.1:0"
	origin, stopServer, err := startMockServer(anyPort, options)
	if err != nil {
		return err
	}
	defer stopServer()
	listener, err := listenTCP("--listen", anyPort)
	if err != nil {
		return err
	}
	defer listener.Close()
	forwarder, err := proxy.New(proxy.Options{Upstream: getListenerURL(origin, false), Observer: observer})
	if err != nil {
		return err
	}
	go func() { _ = forwarder.Serve(listener) }() // a failure surfaces as a client error

	transport := &http.Transport{}
	err = play(&http.Client{Transport: transport}, getListenerURL(listener, false).String())
	transport.CloseIdleConnections()
	_ = callWithCloseTimeout(forwarder.Shutdown) // aborted exchanges are not evaluated
	return err
}

func (p *pipeline) printScenario(scenario mockclient.Scenario, found []*finding.Finding) {
	found = slices.CompactFunc(found, func(a, b *finding.Finding) bool { return a.Rule == b.Rule })
	p.console.LogScenario(scenario.Title, found, isFeatured(scenario))
	if scenario.Rule != "" && !slices.ContainsFunc(found, func(f *finding.Finding) bool { return f.Rule == scenario.Rule }) {
		p.console.Warnf("%s should have been found here; the machine may be too busy to time streams", scenario.Rule)
	}
}
