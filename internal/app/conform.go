package app

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/uhp-probe/uhp-probe/config"
	"github.com/uhp-probe/uhp-probe/probes/conform"
)

// RunConform runs the conformance checks, and returns the exit status unless they could not run.
func RunConform(ctx context.Context, cfg *config.Config, options conform.Options, stdout, stderr io.Writer) (status int, err error) {
	// Cleanup after an interrupt takes time, so a second interrupt terminates the process.
	context.AfterFunc(ctx, func() { signal.Reset(os.Interrupt, syscall.SIGTERM) })
	// Ctrl-C also terminates a tee that reads stdout. The resulting SIGPIPE must not prevent the cleanup.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if options.Connector, _, err = loadConnector(cfg); err != nil {
		return 0, err
	}
	passed, err := conform.Run(ctx, options, stdout, stderr)
	if err != nil || passed {
		return 0, err
	}
	return 1, nil
}
