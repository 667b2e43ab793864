package app

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/capture/playback"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/output/admin"
	"github.com/uhp-probe/uhp-probe/internal/store/sqlite"
	"github.com/uhp-probe/uhp-probe/internal/wire/upstream"
	"github.com/uhp-probe/uhp-probe/proxy"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// A service is the running proxy and its components. Each step of startComponents sets the fields that later steps
// need.
type service struct {
	*pipeline
	connector         upstream.Connector
	reloadUpstreamTLS func() error
	// listenerTLS serves both listeners. Without a certificate, it and reloadCertificate are nil.
	listenerTLS       *tls.Config
	reloadCertificate func() error
	engineConfig      engine.Config
	history           *sqlite.Store
	// playbackServer is nil without playback.
	playbackServer *playback.Server
	// metrics is nil if nothing would serve them.
	metrics http.Handler
	// getOverview returns the report for the web UI, which covers every replica.
	getOverview func() *report.Report
	// peers is nil without replicas.
	peers admin.Peers
	// sharedBudget is nil unless replicas share the probe budget. It claims one of limit uses of key within period.
	sharedBudget func(ctx context.Context, key string, limit int, period time.Duration) (bool, error)
	engine       *engine.Engine
	// closeProber is nil without --active.
	closeProber func(context.Context) error
	// observer receives all traffic, including probes.
	observer traffic.Observer
	proxy    *proxy.Proxy
	// url is the proxy's scheme, host and port.
	url       *url.URL
	accepting atomic.Bool
	// failed receives the error that ended the listener.
	failed chan error
}

// startService returns once the proxy accepts connections. If it fails, closing p stops the components that it
// started.
func startService(p *pipeline) (*service, error) {
	s := newService(p)
	s.configureGC()
	beforeEngine := []func() error{s.openHistory, s.startTelemetry, s.joinReplicas, s.startAdmin, s.createProber}
	return s, s.startComponents(beforeEngine, s.closeProberFirst)
}

func newService(p *pipeline) *service {
	return &service{pipeline: p, getOverview: p.buildReport, failed: make(chan error, 1)}
}

// startComponents runs the steps that every service needs, with the caller's steps beforeEngine and beforeProxy.
func (s *service) startComponents(beforeEngine []func() error, beforeProxy func() error) error {
	for _, start := range slices.Concat(
		[]func() error{s.createInjector, s.loadTLS, s.startPlayback}, beforeEngine,
		[]func() error{s.startEngine, s.startRecorder, s.markPlaybackTraffic, beforeProxy, s.startProxy},
	) {
		if err := start(); err != nil {
			return err
		}
	}
	return nil
}

func (s *service) loadTLS() (err error) {
	if s.connector, s.reloadUpstreamTLS, err = loadConnector(s.config); err == nil {
		s.listenerTLS, s.reloadCertificate, err = proxy.LoadListenerTLS(s.config.TLSCert, s.config.TLSKey)
	}
	return err
}

func (s *service) startEngine() error {
	s.engine = s.newEngine(s.engineConfig)
	if upstream := s.config.Upstream; upstream != nil {
		s.engine.SetBaseURL(upstream)
	}
	s.observer = s.engine
	s.startTicker()
	return nil
}

func (s *service) startProxy() error {
	cfg := s.config
	listener, err := listenTCP("--listen", cfg.Listen)
	if err != nil {
		return err
	}
	s.url = getListenerURL(listener, cfg.TLSCert != "")
	s.proxy, err = proxy.New(proxy.Options{
		Upstream: cfg.Upstream, Intercept: cfg.Intercept, Observer: s.observer,
		StateDir: cfg.StateDir, ListenerTLS: s.listenerTLS,
		Connector: s.connector, PassthroughConnector: s.newPassthroughConnector(), ResetUnreachablePassthrough: s.hasSubprocess,
		PreserveHost: cfg.PreserveHost, MaxConnections: cfg.MaxConnections,
		OnUninspected: s.collector.CountUninspectedHost,
		Notice:        func(line string) { s.console.Warnf("%s", line) }, Losses: &s.losses, WrapClientWriter: s.injector.GetWrapFunc(),
	})
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	go func() {
		if err := s.proxy.Serve(listener); err != nil {
			s.failed <- fmt.Errorf("serving on %s: %w", listener.Addr(), err)
		}
	}()
	s.accepting.Store(true)
	if s.webUIURL != "" {
		s.console.Infof("the web UI page is at %s", s.webUIURL)
	}
	return nil
}

// awaitDeregistration fails the readiness check but keeps serving, so that a load balancer stops sending new
// connections before they are refused. It returns after the shutdown delay, or at the next interrupt.
func (s *service) awaitDeregistration(interruptCtx context.Context) {
	s.accepting.Store(false)
	if delay := s.config.ShutdownDelay; delay > 0 {
		s.console.Infof("not ready; accepting connections for another %s; interrupt again to stop now", delay)
		select {
		case <-time.After(delay):
		case <-interruptCtx.Done():
		}
	}
}

// drainConnections waits for open streams until the drain timeout or the end of interruptCtx, and then aborts them.
func (s *service) drainConnections(interruptCtx context.Context) {
	s.accepting.Store(false)
	ctx, done := s.newDrainContext(interruptCtx, "open streams; interrupt again to abort them")
	defer done()
	if s.proxy.Shutdown(ctx) != nil {
		s.console.Infof("aborted the exchanges that were still open; their endings are not evaluated")
	}
}

// newDrainContext returns a context with the drain timeout. If the wait exceeds half a second, it logs what is pending.
func (s *service) newDrainContext(interruptCtx context.Context, what string) (_ context.Context, done func()) {
	ctx, cancel := context.WithTimeout(interruptCtx, s.config.Drain)
	notice := time.AfterFunc(time.Second/2, func() { s.console.Infof("waiting up to %s for %s", s.config.Drain, what) })
	return ctx, func() {
		notice.Stop()
		cancel()
	}
}

// startTicker calls Engine.Tick periodically, so that silence is reported while it lasts. The same wake-up
// releases idle memory.
func (s *service) startTicker() {
	const interval = 250 * time.Millisecond
	last, releaseIdleMemory := time.Now(), newIdleMemoryReleaser()
	s.runPeriodically(interval, func() {
		// After a stall of this process, streams appear silent until their pending bytes are read.
		now := time.Now()
		if now.Sub(last) < 2*interval {
			s.engine.Tick(now)
		}
		last = now
		releaseIdleMemory()
	})
}

// runPeriodically calls job on its own goroutine once per interval, until the service stops.
func (s *service) runPeriodically(interval time.Duration, job func()) {
	stopped := make(chan struct{})
	s.onClose(func(context.Context) error {
		close(stopped)
		return nil
	})
	go func() {
		for ticks := time.Tick(interval); ; {
			select {
			case <-ticks:
				job()
			case <-stopped:
				return
			}
		}
	}()
}
