package app

import (
	"context"

	"github.com/uhp-probe/uhp-probe/internal/core/probeid"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/probes/active"
	"github.com/uhp-probe/uhp-probe/probes/client"
)

func (s *service) createProber() error {
	cfg := s.config
	if !cfg.Active {
		return nil
	}
	sender := client.New(client.Options{Observer: probeObserver{s}, Connector: s.connector})
	options := active.Options{
		Client: sender, CancelGrace: cfg.CancelGrace, SecondToken: cfg.SecondToken, Budget: s.sharedBudget,
		DryRun: cfg.ActiveDryRun, Logf: s.console.Infof, Losses: &s.losses,
	}
	if cfg.Upstream != nil {
		options.SecondOrigin = cfg.Upstream.Scheme + "://" + cfg.Upstream.Host
	}
	prober := active.New(options)
	s.additionalRules = append(s.additionalRules, prober.GetCollectors())
	// Pending probes get the drain timeout, which is longer than closeTimeout.
	s.closeProber = func(context.Context) error {
		defer sender.Close()
		interruptCtx, stop := WithInterrupt(context.Background())
		defer stop()
		ctx, done := s.newDrainContext(interruptCtx, "probes; interrupt to skip them")
		defer done()
		prober.Close(ctx)
		return nil
	}
	return nil
}

// closeProberFirst lets the last probes finish while the recorder is still open.
func (s *service) closeProberFirst() error {
	if s.closeProber != nil {
		s.onClose(s.closeProber)
	}
	return nil
}

// probeObserver records only follow-up probes. The response to another probe may contain data that is not the
// caller's.
type probeObserver struct{ *service }

func (o probeObserver) Observe(r *traffic.Request) traffic.Tap {
	if r.Probe == probeid.AfterCancel || r.Probe == probeid.AfterDisconnect {
		return o.observer.Observe(r)
	}
	return o.engine.Observe(r)
}
