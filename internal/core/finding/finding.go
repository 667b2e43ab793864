// Package finding defines the results of rule evaluation, in the form that every output reads.
//
// Text in these values contains no credentials or control characters. It may still come from the wire, so each
// output must escape it for its own format.
package finding

import (
	"cmp"
	"regexp"
	"slices"
	"time"
)

// Severity distinguishes a proven protocol violation from a warning.
type Severity string

// The severities.
const (
	Violation Severity = "violation"
	Warning   Severity = "warning"
)

// Blame is the party that is responsible for a finding.
type Blame string

// The responsible parties. Upstream is the server or an intermediary, if the evidence does not distinguish them.
const (
	Server       Blame = "server"
	Intermediary Blame = "intermediary"
	Upstream     Blame = "upstream"
	Client       Blame = "client"
)

// Finding is the failure of one rule in one exchange.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Blame    Blame    `json:"blame"`
	// Cause is a stable identifier of the mechanism, such as "fixed-blocks".
	Cause string `json:"cause"`
	// Route is a method and a path template, such as "GET /v1/responses/{id}".
	Route string `json:"route"`
	// Path is Evidence.Path after NormalizePath.
	Path     string   `json:"path,omitempty"`
	Summary  string   `json:"summary"`
	Fix      string   `json:"fix"`
	Spec     string   `json:"spec"`
	Evidence Evidence `json:"evidence"`
	// IsProvisional is set when a later finding of the same exchange may supersede this one.
	IsProvisional bool `json:"provisional,omitzero"`
	// IsRetracted is set on the copy of a provisional finding that reports that it has been superseded.
	IsRetracted bool `json:"retracted,omitzero"`
	// Supersedes is the ID of the rule whose provisional findings in this exchange are superseded.
	Supersedes string `json:"replaces,omitempty"`
	// SuppressionReason is the reason of the suppression that matches this finding, if any.
	SuppressionReason string `json:"suppressed,omitempty"`
	// IsInBaseline is set when the baseline report already has this finding.
	IsInBaseline bool `json:"baseline,omitzero"`
}

// State is the result of the user's policy for a finding.
type State string

// The states. Only an Active finding can fail a run.
const (
	Active     State = "active"
	Suppressed State = "suppressed"
	InBaseline State = "baseline"
)

// GetState returns the State of f.
func (f *Finding) GetState() State {
	switch {
	case f.SuppressionReason != "":
		return Suppressed
	case f.IsInBaseline:
		return InBaseline
	}
	return Active
}

// WithResponseID returns f, or a copy with id if f was reported before its exchange had a response ID.
func (f *Finding) WithResponseID(id string) *Finding {
	if id == "" || f.Evidence.ResponseID != "" {
		return f
	}
	identified := *f
	identified.Evidence.ResponseID = id
	return &identified
}

// MaxProvisional limits the provisional findings, by rule and exchange, that can still be retracted. Beyond it, the
// oldest becomes final.
const MaxProvisional = 1 << 14

// RuleInExchange identifies the findings that are retracted together.
type RuleInExchange struct{ Rule, Exchange string }

// GetRuleInExchange returns the rule and the exchange of f.
func (f *Finding) GetRuleInExchange() RuleInExchange {
	return RuleInExchange{f.Rule, f.Evidence.Exchange}
}

// Key is equal for findings that are aggregated as repeats.
type Key struct {
	Rule, Route, Cause, Path string
}

// WithAnyPath returns a key that is equal for all findings with the rule, route and cause of k, and differs from
// the key of each.
func (k Key) WithAnyPath() Key { return Key{k.Rule, k.Route, k.Cause, "*"} }

var arrayIndexPattern = regexp.MustCompile(`\[\d+\]`)

// NormalizePath replaces each array index in a JSON path with a wildcard, so that one fault in many elements has one Key.
func NormalizePath(path string) string { return arrayIndexPattern.ReplaceAllLiteralString(path, "[*]") }

// GetKey returns the aggregation key of f.
func (f *Finding) GetKey() Key { return Key{f.Rule, f.Route, f.Cause, f.Path} }

// RemoveSuperseded returns a copy of all without the findings that another element supersedes.
func RemoveSuperseded(all []*Finding) []*Finding {
	return slices.DeleteFunc(slices.Clone(all), func(f *Finding) bool {
		return f.IsProvisional && slices.ContainsFunc(all, func(other *Finding) bool {
			return other.Supersedes == f.Rule && other.Evidence.Exchange == f.Evidence.Exchange
		})
	})
}

// Evidence identifies the exchange of a finding and the incorrect value in it.
type Evidence struct {
	At       time.Time `json:"at"`
	Exchange string    `json:"exchange"`
	// Request is the method and path, without the query.
	Request    string `json:"request"`
	Status     int    `json:"status,omitzero"`
	ResponseID string `json:"response_id,omitempty"`
	// Probe is set when uhp-probe sent the request itself.
	Probe string `json:"probe,omitempty"`
	// Path is the JSON path or the header name that Expected and Actual refer to.
	Path     string `json:"path,omitempty"`
	Expected string `json:"expected,omitempty"`
	Actual   string `json:"actual,omitempty"`
	// Reproduce is a shell command that reproduces the finding.
	Reproduce string `json:"reproduce,omitempty"`
	// Message is nil if nothing but Status is known of what was sent. Copies of an Evidence share it.
	Message *Message `json:"message,omitzero"`
}

// RuleCounts counts the exchanges that one rule applied to, by outcome.
type RuleCounts struct {
	Rule   string `json:"id"`
	Passed int64  `json:"passed"`
	Failed int64  `json:"failed"`
	// Unverified counts exchanges that the rule applied to but could not decide.
	Unverified int64 `json:"unverified"`
	// Reason explains the latest unverified exchange.
	Reason string `json:"reason,omitempty"`
	// Errors counts the panics of the rule.
	Errors int64 `json:"errors"`
}

// SumRuleCounts returns a new list with the sum of a and b for each rule.
func SumRuleCounts(a, b []RuleCounts) []RuleCounts {
	sum := slices.Clone(a)
	for _, counts := range b {
		i := slices.IndexFunc(sum, func(total RuleCounts) bool { return total.Rule == counts.Rule })
		if i < 0 {
			sum = append(sum, counts)
			continue
		}
		total := &sum[i]
		total.Passed, total.Failed, total.Unverified, total.Errors = total.Passed+counts.Passed, total.Failed+counts.Failed, total.Unverified+counts.Unverified, total.Errors+counts.Errors
		total.Reason = cmp.Or(counts.Reason, total.Reason)
	}
	return sum
}
