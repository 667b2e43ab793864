package store

import (
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
)

func TestQueryMatchesAllSetFields(t *testing.T) {
	at := time.Unix(1000, 0)
	evidence := finding.Evidence{At: at, Exchange: "run-7", ResponseID: "resp_1"}
	buffered := &finding.Finding{Rule: "buffered", Cause: "blocks", Severity: finding.Violation, Route: "POST /a", Evidence: evidence}
	silent := &finding.Finding{Rule: "silent", Severity: finding.Warning, Route: "POST /a", Evidence: evidence}
	summary := &finding.Exchange{ID: "run-7", Start: at, Route: "POST /a", ResponseID: "resp_1"}
	failed := Exchange{Exchange: summary, IsStream: true, Findings: []*finding.Finding{silent, buffered}}

	for name, c := range map[string]struct {
		query                    Query
		finding, failed, success bool
	}{
		"nothing set":                  {Query{}, true, true, true},
		"bounds are inclusive":         {Query{Since: at, Until: at}, true, true, true},
		"too old":                      {Query{Since: at.Add(1)}, false, false, false},
		"too new":                      {Query{Until: at.Add(-1)}, false, false, false},
		"route and response":           {Query{Route: "POST /a", ResponseID: "resp_1"}, true, true, true},
		"other route":                  {Query{Route: "GET /a"}, false, false, false},
		"other response":               {Query{ResponseID: "resp_2"}, false, false, false},
		"response id is not a prefix":  {Query{ResponseID: "resp_"}, false, false, false},
		"prefix of response id":        {Query{IDPrefix: "resp_"}, true, true, true},
		"prefix of exchange id":        {Query{IDPrefix: "run-"}, true, true, true},
		"suffix of id":                 {Query{IDPrefix: "_1"}, false, false, false},
		"active":                       {Query{State: finding.Active}, true, true, false},
		"suppressed":                   {Query{State: finding.Suppressed}, false, false, false},
		"rule and cause":               {Query{Rule: "buffered", Cause: "blocks"}, true, true, false},
		"severity of another":          {Query{Severity: finding.Warning}, false, true, false},
		"fields of different findings": {Query{Rule: "buffered", Severity: finding.Warning}, false, false, false},
		"failed":                       {Query{FailedOnly: true}, true, true, false},
		"streams":                      {Query{StreamsOnly: true}, true, true, false},
	} {
		actual := [3]bool{c.query.MatchesFinding(buffered), c.query.MatchesExchange(failed), c.query.MatchesExchange(Exchange{Exchange: summary})}
		if expected := [3]bool{c.finding, c.failed, c.success}; actual != expected {
			t.Errorf("%s: the finding, the failure and the success match %v, expected %v", name, actual, expected)
		}
	}
}
