package webui

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/output/admin/api"
	"github.com/uhp-probe/uhp-probe/internal/platform/outfile"
	"github.com/uhp-probe/uhp-probe/internal/store"
)

// maxTimelineEntries limits the timelines of a report to about 15 MB.
const maxTimelineEntries = 1 << 20

// snapshot is the data that an HTML report uses instead of the admin API.
type snapshot struct {
	Status  api.Status  `json:"status"`
	Catalog api.Catalog `json:"catalog"`
	api.Exchanges
}

// WriteReport writes r as a self-contained HTML document, with the exchanges and timelines in run.
func WriteReport(ctx context.Context, w io.Writer, r *report.Report, rules []api.Rule, run store.Store) error {
	exchanges, err := run.ListExchanges(ctx, store.Query{Limit: math.MaxInt})
	if err != nil {
		return err
	}
	data := snapshot{api.NewStatus(r), api.NewCatalog(rules), api.NewExchanges(exchanges)}
	if total := r.Exchanges.UHP + r.Exchanges.Other + r.Exchanges.Probe + r.Exchanges.Unreachable; total > int64(len(exchanges)) {
		data.Status.Notes = append(data.Status.Notes,
			fmt.Sprintf("this file lists %d of %d exchanges: the latest, and the first of each finding", len(exchanges), total))
	}
	remainingEntries := maxTimelineEntries
	for _, i := range sortIndexesByPriority(r, exchanges) {
		if t := api.NewTimeline(exchanges[i].Timeline, 0); t != nil && len(t.Kinds) <= remainingEntries {
			remainingEntries -= len(t.Kinds)
			data.Exchanges.Exchanges[i].Timeline = t
		}
	}
	// EscapeForHTML prevents wire text from closing the enclosing script element.
	text, err := json.Marshal(data, outfile.JSONOptions, jsontext.EscapeForHTML(true))
	if err != nil {
		return err
	}
	return writeDocument(w, buildCSP("'none'"), string(text))
}

// sortIndexesByPriority returns the indexes of exchanges: the first evidence of each finding, then other exchanges
// with findings, then the rest.
func sortIndexesByPriority(r *report.Report, exchanges []store.Exchange) []int {
	isEvidence := map[string]bool{}
	for _, f := range r.Findings {
		if len(f.Evidence) > 0 {
			isEvidence[f.Evidence[0].Exchange] = true
		}
	}
	var evidence, failures, rest []int
	for i, x := range exchanges {
		switch {
		case isEvidence[x.ID]:
			evidence = append(evidence, i)
		case len(x.Findings) > 0:
			failures = append(failures, i)
		default:
			rest = append(rest, i)
		}
	}
	return slices.Concat(evidence, failures, rest)
}
