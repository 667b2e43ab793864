// Package api defines the JSON that the admin listener serves, and that the web UI and tail read.
package api

import (
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
)

// MaxLimit is the most results that one search returns.
const MaxLimit = 1000

// Status is the current report of a run, with the summary text that the console prints for it.
type Status struct {
	Verdict string   `json:"verdict"`
	Totals  string   `json:"totals"`
	Traffic string   `json:"traffic"`
	Notes   []string `json:"notes"`
	// Live is true for a running proxy, and false for a replayed file or the demo.
	Live bool `json:"live"`
	// History is true if earlier runs can be searched.
	History bool `json:"history"`
	// WaitingCount is the number of exchanges that are waiting for their response header.
	WaitingCount int            `json:"waiting"`
	Report       *report.Report `json:"report"`
}

// NewStatus returns the status for r. Live and History are left false.
func NewStatus(r *report.Report) Status {
	return Status{Verdict: r.FormatResult(), Totals: r.FormatTotals(), Traffic: r.FormatTraffic(), Notes: r.ListNotes(), Report: r}
}

// Catalog lists the rules and routes that uhp-probe knows. It is constant during a run.
type Catalog struct {
	Rules  []Rule   `json:"rules"`
	Routes []string `json:"routes"`
}

// NewCatalog returns the catalog of rules and of the protocol's routes.
func NewCatalog(rules []Rule) Catalog { return Catalog{rules, uhp.ListTemplates()} }

// Rule is the documentation of one rule. In its texts, backticks enclose code.
type Rule struct {
	ID          string        `json:"id"`
	Level       finding.Level `json:"level"`
	Blame       finding.Blame `json:"blame"`
	Spec        string        `json:"spec"`
	Explanation string        `json:"explanation"`
	Fix         string        `json:"fix"`
	// Exercise says how to produce traffic that the rule evaluates.
	Exercise string `json:"exercise"`
	// Faults are the values of lab --fault that fail the rule.
	Faults []string `json:"faults"`
}

// Exchanges is the result of a search, or one message of the exchanges feed.
type Exchanges struct {
	Exchanges []Exchange `json:"exchanges"`
}

// Findings is the result of a search.
type Findings struct {
	Findings []*finding.Finding `json:"findings"`
}

// Batch is one message of the findings feed.
type Batch struct {
	// Started is the start time of the run, and identifies it.
	Started time.Time `json:"started"`
	Sent    time.Time `json:"sent"`
	// Findings are oldest first.
	Findings []*finding.Finding `json:"findings"`
	// Retracted has the findings that a later one has superseded. An earlier batch may have had them in Findings.
	Retracted []*finding.Finding `json:"retracted,omitempty"`
	// Missed is the number of findings before this batch that were evicted, or that a peer did not publish.
	Missed uint64 `json:"missed,omitzero"`
	// Last is true if the run has ended and all its findings have been sent.
	Last bool `json:"last,omitzero"`
}

// ErrorResponse is the body of every error response.
type ErrorResponse struct {
	Error string `json:"error"`
}

// FindingID identifies a finding across runs and stores: a rule reports each key once per exchange.
type FindingID struct {
	exchange string
	key      finding.Key
}

// GetFindingID returns the ID of f.
func GetFindingID(f *finding.Finding) FindingID { return FindingID{f.Evidence.Exchange, f.GetKey()} }
