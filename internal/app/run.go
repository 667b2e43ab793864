package app

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/dustin/go-humanize/english"

	"github.com/uhp-probe/uhp-probe/config"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

// WithInterrupt returns a context that ends on SIGINT or SIGTERM.
func WithInterrupt(parent context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(parent, os.Interrupt, syscall.SIGTERM)
}

// printURL prints the one line that scripts wait for.
func printURL(stdout io.Writer, url string) {
	fmt.Fprintf(stdout, "uhp-probe-url=%s\n", url)
}

// RunProxy runs the proxy until ctx ends. On SIGHUP it reloads its certificates, and gets new rule settings from reload.
func RunProxy(ctx context.Context, cfg *config.Config, reload func() (*config.Config, error), stdout, stderr io.Writer) int {
	p := newPipeline(cfg, describeTarget(cfg), stderr)
	return p.closeWithStatus(runUntilInterrupted(ctx, p, reload, stdout))
}

func runUntilInterrupted(ctx context.Context, p *pipeline, reload func() (*config.Config, error), stdout io.Writer) (int, error) {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)
	// By default, a closed stderr pipe would terminate the process and its connections.
	signal.Ignore(syscall.SIGPIPE)

	s, err := startService(p)
	if err != nil {
		return 0, err
	}
	base := s.url.String() + getBasePath(p.config.Upstream)
	printURL(stdout, base)
	p.console.Infof("inspecting %s; point your app at %s", p.target, sanitize.RedactURL(base))

	for err == nil && ctx.Err() == nil {
		select {
		case <-hangups:
			s.renewCertificate()
			s.renewUpstreamTLS()
			p.reloadPolicy(reload)
		case err = <-s.failed:
		case <-ctx.Done():
		}
	}
	interruptCtx, stop := WithInterrupt(context.Background())
	defer stop()
	if err == nil {
		s.awaitDeregistration(interruptCtx)
	}
	s.drainConnections(interruptCtx)
	r, writeErr := p.finalizeRun()
	if err == nil {
		err = writeErr
	}
	return r.GetExitStatus(), err
}

func (s *service) renewCertificate() {
	if s.reloadCertificate == nil {
		return
	}
	if err := s.reloadCertificate(); err != nil {
		s.console.Warnf("kept the old certificate: %v", err)
	} else {
		s.console.Infof("reloaded the certificate")
	}
}

func (p *pipeline) reloadPolicy(load func() (*config.Config, error)) {
	cfg, err := load()
	if err != nil {
		p.console.Warnf("kept the old rule settings and suppressions: %v", err)
		return
	}
	p.policy.Reload(cfg.Policy.Settings)
	p.console.Infof("reloaded %s and %s; other settings need a restart",
		english.Plural(len(cfg.Policy.Levels), "rule setting", ""), english.Plural(len(cfg.Policy.Suppressions), "suppression", ""))
}

// CheckConfig loads the files that cfg names, as Run would, without listening or writing.
func CheckConfig(cfg *config.Config) error {
	if cfg.Playback != "" {
		source, err := loadPlayback(cfg)
		if err != nil {
			return err
		}
		defer source.Close()
	}
	if _, err := parseFaults(cfg.Inject); err != nil {
		return err
	}
	return (&service{pipeline: &pipeline{config: cfg}}).loadTLS()
}
