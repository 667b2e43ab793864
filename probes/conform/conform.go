package conform

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/uhp-probe/uhp-probe/internal/platform/outfile"
	"github.com/uhp-probe/uhp-probe/probes/conform/host"
)

// Run runs the checks until they finish or ctx is cancelled. It writes progress to stderr and the results to
// stdout, and reports whether the server passed. An error means that the run could not start or finish.
func Run(ctx context.Context, opts Options, stdout, stderr io.Writer) (passed bool, err error) {
	if err := opts.normalizeValues(); err != nil {
		return false, err
	}
	if opts.JSONPath != "" {
		if err := outfile.CheckWritable(opts.JSONPath); err != nil {
			return false, fmt.Errorf("--json: %w", err)
		}
	}
	if opts.HostCommand != "" {
		server, startErr := host.Start(ctx, opts.HostCommand, stderr)
		if startErr != nil {
			return false, startErr
		}
		parentCtx := ctx
		opts.BaseURL, ctx = server.URL, server.Context
		defer func() {
			if ctx.Err() != nil && parentCtx.Err() == nil {
				err = nil // the server's output cancelled the run, and Stop returns that error
			}
			err = errors.Join(err, server.Stop())
		}()
	}

	r, err := executeChecks(ctx, &opts, &progressLogger{w: stderr, isQuiet: opts.Plain})
	if err != nil {
		return false, err
	}
	newReportPrinter(stdout, opts.Plain).printReport(r, opts.Strict)
	if opts.JSONPath != "" {
		if err := outfile.WriteJSON(opts.JSONPath, r); err != nil {
			return false, err
		}
	}
	if r.Interrupted {
		return false, errors.New("interrupted before every check had run")
	}
	return !r.hasFailedChecks() && len(r.listOtherFailures(opts.Strict)) == 0, nil
}
