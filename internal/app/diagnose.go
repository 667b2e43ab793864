package app

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/uhp-probe/uhp-probe/config"
	"github.com/uhp-probe/uhp-probe/internal/platform/outfile"
	"github.com/uhp-probe/uhp-probe/probes/diagnose"
)

// DiagnoseOptions holds the arguments of the diagnose command.
type DiagnoseOptions struct {
	diagnose.Options
	// Inputs are the addresses of one service or, with Compare, two recordings.
	Inputs  []string
	Compare bool
	// JSON is the path to which the result is also saved, if any.
	JSON string
}

// RunDiagnose locates the hop that buffers a stream. status is the exit status if err is nil.
func RunDiagnose(ctx context.Context, cfg *config.Config, d DiagnoseOptions, stdout, stderr io.Writer) (status int, err error) {
	if err := config.CheckNoOverwrite(d.Inputs, "--json", d.JSON); err != nil {
		return 0, err
	}
	if d.JSON != "" {
		if err := outfile.CheckWritable(d.JSON); err != nil {
			return 0, fmt.Errorf("cannot write %s: %w", d.JSON, err)
		}
	}
	result, err := d.runDiagnosis(ctx, cfg, stderr)
	if err != nil {
		return 0, err
	}
	if d.JSON != "" {
		err = result.WriteJSON(d.JSON)
	}
	return result.GetExitStatus(), errors.Join(err, result.WriteText(stdout))
}

func (d DiagnoseOptions) runDiagnosis(ctx context.Context, cfg *config.Config, stderr io.Writer) (_ *diagnose.Result, err error) {
	if d.Compare {
		return diagnose.CompareRecordings(ctx, d.Inputs[0], d.Inputs[1], stderr)
	}
	if d.Connector, _, err = loadConnector(cfg); err != nil {
		return nil, err
	}
	return diagnose.CompareAddresses(ctx, d.Inputs, d.Options, stderr)
}
