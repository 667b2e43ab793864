package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/uhp-probe/uhp-probe/internal/capture/extract"
	"github.com/uhp-probe/uhp-probe/internal/capture/har"
	"github.com/uhp-probe/uhp-probe/internal/core/transcript"
	"github.com/uhp-probe/uhp-probe/internal/output/console"
)

// ShowExchanges prints the exchange id of the file at path, or lists all exchanges if id is empty. With asHAR, it
// writes the same selection as a HAR file.
func ShowExchanges(ctx context.Context, path, id string, asHAR bool, stdout, stderr io.Writer) error {
	options := extract.Options{ID: id, OmitBodies: id == "" && !asHAR, UsePseudonyms: asHAR}
	var warnings []string
	var err error
	if asHAR {
		w := har.NewWriter(stdout)
		if warnings, err = extract.ReadExchanges(ctx, path, options, w.WriteEntry); err == nil {
			err = w.Close()
		}
	} else {
		w := console.NewTranscriptWriter(stdout)
		write := w.WriteExchange
		if id == "" {
			write = w.WriteRow
		}
		warnings, err = extract.ReadExchanges(ctx, path, options, write)
		err = cmp.Or(err, w.Flush())
	}
	for _, warning := range warnings {
		fmt.Fprintln(stderr, "warning:", warning)
	}
	if errors.Is(err, transcript.ErrNotFound) {
		return fmt.Errorf("%w; omit it to list the exchanges, or give only its number if the file was renamed", err)
	}
	return err
}
