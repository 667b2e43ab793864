package app

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/uhp-probe/uhp-probe/config"
	"github.com/uhp-probe/uhp-probe/internal/platform/subprocess"
	"github.com/uhp-probe/uhp-probe/proxy/ca"
)

// RunExec runs the proxy for the lifetime of the command argv, which receives the signals and the terminal.
func RunExec(cfg *config.Config, argv []string, stderr io.Writer) int {
	p := newPipeline(cfg, describeTarget(cfg), stderr)
	p.hasSubprocess = true
	return p.closeWithStatus(runSubprocess(p, argv))
}

func runSubprocess(p *pipeline, argv []string) (int, error) {
	authority, err := ca.Load(p.config.StateDir)
	if err != nil {
		return 0, fmt.Errorf("the command needs a CA to trust: %w", err)
	}
	s, err := startService(p)
	if err != nil {
		return 0, err
	}
	commandStatus, err := subprocess.Run(argv, subprocess.Proxy{
		URL: s.url, Upstream: p.config.Upstream, Intercept: p.config.Intercept, CA: authority.EncodePEM(),
	})
	interruptCtx, stop := WithInterrupt(context.Background())
	defer stop()
	s.drainConnections(interruptCtx)
	if err != nil {
		return 0, err
	}

	r, err := p.finalizeRun()
	status, problem := getExecStatus(commandStatus, r)
	if problem != "" {
		err = errors.Join(err, errors.New(problem))
	}
	// An unmatched request explains a failure of the command, so it takes precedence.
	if unmatchedErr := s.getUnmatchedError(); unmatchedErr != nil {
		return 0, errors.Join(err, unmatchedErr)
	}
	if err != nil && commandStatus != 0 {
		p.console.Errorf("%v", err)
		return status, nil
	}
	return status, err
}
