package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/policy"
)

// ResultPassed is the result of FormatResult for a run that passed and has no new finding.
const ResultPassed = "Passed"

// FormatResult returns the verdict as a short phrase.
func (r *Report) FormatResult() string {
	switch {
	case r.Verdict == VerdictFailed:
		return "Failed"
	case r.Verdict == VerdictIncomplete:
		return "Incomplete"
	case slices.ContainsFunc(r.Findings, func(f Aggregate) bool { return f.GetExemptionReason() == "" }), len(r.FilterScenarios(Fail)) > 0:
		return "Passed with findings"
	}
	return ResultPassed
}

// ListIncompleteSummaries returns the Summary of each element of IncompleteCauses.
func (r *Report) ListIncompleteSummaries() []string {
	var summaries []string
	for _, c := range r.IncompleteCauses {
		summaries = append(summaries, c.Summary)
	}
	return summaries
}

// FormatTotals returns the finding and rule counts, or the scenario counts of chaos, as one line.
func (r *Report) FormatTotals() string {
	if r.Control != nil {
		return r.formatScenarioTotals()
	}
	var violations, warnings, known int
	for _, f := range r.Findings {
		switch {
		case f.GetExemptionReason() != "":
			known++
		case f.Severity == finding.Violation:
			violations++
		default:
			warnings++
		}
	}
	text := english.Plural(violations, "violation", "") + ", " + english.Plural(warnings, "warning", "")
	if known > 0 {
		text += fmt.Sprintf(", %d known", known)
	}
	return fmt.Sprintf("%s; %s passed, %d not verified", text,
		english.Plural(len(r.FilterRules(Pass)), "rule", ""), len(r.SkippedNotVerified)+len(r.FilterRules(Error)))
}

// String lists the UHP count and each other count that is not zero.
func (x ExchangeCounts) String() string {
	text := english.Plural(int(x.UHP), "UHP exchange", "")
	if x.Probe > 0 {
		text += ", " + english.Plural(int(x.Probe), "probe", "")
	}
	if x.Other > 0 {
		text += fmt.Sprintf(", %d outside UHP", x.Other)
	}
	if x.Unreachable > 0 {
		text += fmt.Sprintf(", %d unreachable", x.Unreachable)
	}
	return text
}

// FormatTraffic returns the exchange counts and, for a merged report, the replica names.
func (r *Report) FormatTraffic() string {
	if len(r.Replicas) == 0 {
		return r.Exchanges.String()
	}
	return r.Exchanges.String() + " on " + formatReplicas(r.Replicas)
}

// ListNotes returns one message for each fault specification, unconfirmed unsupported capability, unused or expired suppression, loss
// reason and gap in the coverage. The messages of IncompleteCauses are last.
func (r *Report) ListNotes() []string {
	notes := r.listInjectionNotes()
	if r.Control != nil {
		notes = append(notes, r.Control.Notes...)
	}
	for _, c := range r.Unsupported {
		switch c.Discovery {
		case policy.Contradicted:
			notes = append(notes, c.FormatContradiction())
		case policy.Unseen:
			notes = append(notes, c.Capability+" is listed as unsupported, and no discovery was seen to confirm that")
		}
	}
	for _, s := range r.Suppressions {
		switch s.State {
		case policy.Unused:
			notes = append(notes, fmt.Sprintf("unused suppression of %s (%s)", s.FormatName(), s.Reason))
		case policy.Expired:
			notes = append(notes, fmt.Sprintf("the suppression of %s expired on %s (%s)", s.FormatName(), s.ExpiresAt.Format(time.DateOnly), s.Reason))
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(r.Losses)) {
		if !slices.ContainsFunc(r.IncompleteCauses, func(c IncompleteCause) bool { return c.Cause == reason }) {
			notes = append(notes, formatLoss(reason, r.Losses[reason]))
		}
	}
	if hosts := slices.Sorted(maps.Keys(r.Coverage.UninspectedHosts)); len(hosts) > 0 {
		notes = append(notes, "forwarded without inspection: "+strings.Join(hosts, ", ")+"; add --intercept for a host that serves UHP")
	}
	if r.Coverage.Tasks == 0 && r.HasUHPRequests() {
		notes = append(notes, "no task was evaluated: no request created or read one successfully")
	}
	for _, summary := range r.ListIncompleteSummaries() {
		notes = append(notes, "incomplete: "+summary)
	}
	return notes
}

// UnverifiedGroup is a set of rules that were not verified for the same reason.
type UnverifiedGroup struct {
	Reason string
	Rules  []string
}

// GroupUnverifiedRules groups the rules with outcome Skip or Error by reason. NeverExercised is the last group.
func (r *Report) GroupUnverifiedRules() []UnverifiedGroup {
	byReason := map[string][]string{}
	for _, rule := range r.Rules {
		if rule.Outcome == Skip || rule.Outcome == Error {
			byReason[rule.Reason] = append(byReason[rule.Reason], rule.ID)
		}
	}
	var groups []UnverifiedGroup
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		if reason != NeverExercised {
			groups = append(groups, UnverifiedGroup{reason, byReason[reason]})
		}
	}
	if ids := byReason[NeverExercised]; ids != nil {
		groups = append(groups, UnverifiedGroup{NeverExercised, ids})
	}
	return groups
}

// Detail is one labelled field of a finding.
type Detail struct {
	Label, Text string
	// IsVerbatim marks a command, which must not be wrapped.
	IsVerbatim bool
}

var blameDescriptions = map[finding.Blame]string{
	finding.Server:       "the server",
	finding.Intermediary: "an intermediary",
	finding.Upstream:     "upstream: the server or an intermediary",
	finding.Client:       "the client",
}

// FormatBlame returns the description of b for human-readable output.
func FormatBlame(b finding.Blame) string {
	if description, ok := blameDescriptions[b]; ok {
		return description
	}
	return string(b)
}

// ListDetails returns the non-empty fields that follow the summary in every human-readable format.
func (f *Aggregate) ListDetails() []Detail {
	var e finding.Evidence
	if len(f.Evidence) > 0 {
		e = f.Evidence[0]
	}
	headers, body := formatMessage(e.Message)
	return slices.DeleteFunc([]Detail{
		{Label: "at", Text: e.Path},
		{Label: "expected", Text: e.Expected},
		{Label: "actual", Text: e.Actual},
		{Label: "seen in", Text: formatEvidence(e, f.Route)},
		headers,
		body,
		{Label: "cause", Text: f.Cause},
		{Label: "blame", Text: FormatBlame(f.Blame)},
		{Label: "spec", Text: f.Spec},
		{Label: "fix", Text: f.Fix},
		{Label: "reproduce", Text: e.Reproduce, IsVerbatim: true},
		{Label: "known", Text: f.GetExemptionReason()},
	}, func(d Detail) bool { return d.Text == "" })
}

func formatEvidence(e finding.Evidence, route string) string {
	var parts []string
	if e.Request != route {
		parts = append(parts, e.Request)
	}
	if e.Status != 0 {
		parts = append(parts, fmt.Sprintf("status %d", e.Status))
	}
	if !strings.Contains(e.Request, e.ResponseID) {
		parts = append(parts, e.ResponseID)
	}
	if e.Probe != "" {
		parts = append(parts, "probe: "+e.Probe)
	}
	parts = append(parts, e.Exchange)
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), " · ")
}

// FormatPlainText returns the summary and the details as unformatted text.
func (f *Aggregate) FormatPlainText() string {
	return fmt.Sprintf("%s\n%s on %s, in %s\n%s", f.Summary, f.Severity, f.Route, english.Plural(int(f.Count), "exchange", ""), formatDetails(f.ListDetails()))
}

func formatDetails(details []Detail) string {
	var b strings.Builder
	for _, d := range details {
		fmt.Fprintf(&b, "%s: %s\n", d.Label, d.Text)
	}
	return b.String()
}

func formatLoss(reason string, count int64) string {
	return fmt.Sprintf("%d dropped or not inspected: %s", count, reason)
}
