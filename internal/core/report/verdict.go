package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/uhp-probe/uhp-probe/internal/core/loss"
)

// Verdict is the overall result of a run.
type Verdict string

// The verdicts. A run that has not failed is incomplete if it has an IncompleteCause.
const (
	VerdictPassed     Verdict = "passed"
	VerdictFailed     Verdict = "failed"
	VerdictIncomplete Verdict = "incomplete"
)

// IncompleteCause is one reason why the absence of findings does not prove that the traffic is correct.
type IncompleteCause struct {
	// Cause is a stable identifier. For a loss, it is the name of the reason.
	Cause   string `json:"cause"`
	Summary string `json:"summary"`
}

// updateVerdict derives Failed, IncompleteCauses and Verdict from the other fields.
func (r *Report) updateVerdict() {
	r.Failed = slices.ContainsFunc(r.Findings, func(f Aggregate) bool { return r.ReachesThreshold(&f) }) ||
		r.FailOn != Never && len(r.ListContradictions())+len(r.FilterScenarios(Fail)) > 0
	r.IncompleteCauses = r.listIncompleteCauses()
	switch {
	case r.Failed:
		r.Verdict = VerdictFailed
	case len(r.IncompleteCauses) > 0:
		r.Verdict = VerdictIncomplete
	default:
		r.Verdict = VerdictPassed
	}
}

func (r *Report) listIncompleteCauses() (causes []IncompleteCause) {
	coverage := r.Coverage
	switch {
	case !r.HasUHPRequests():
		causes = append(causes, IncompleteCause{"no-traffic", "no UHP request was seen"})
	// If injected faults answered every request, the run tested only the client, as the user requested.
	case coverage.InjectedResponses > 0 && coverage.InjectedResponses == r.Exchanges.UHP:
	// A successful probe does not make up for a client whose requests all failed.
	case coverage.Succeeded == 0 && (r.Exchanges.UHP > 0 || coverage.SucceededProbes == 0):
		causes = append(causes, IncompleteCause{"no-success", r.formatNoSuccess()})
	case r.Control != nil:
		causes = r.listScenarioIncompleteCauses()
	case !slices.ContainsFunc(r.Rules, func(rule RuleResult) bool { return rule.Observed > 0 }):
		causes = append(causes, IncompleteCause{"no-rule-verified", "no rule was verified"})
	}
	for _, c := range []struct {
		cause     string
		count     int64
		predicate string
	}{
		{"unreachable", coverage.Unreachable, "got no response from the upstream"},
		{"gateway-error", coverage.GatewayErrors, "got an intermediary's 5xx error instead of a response from the server"},
		{"redirected", coverage.Redirected, "got a redirect instead of a response from the server, as at a login page"},
		{"truncated", coverage.Truncated, "lost the upstream connection before the end of the response"},
		{"aborted", coverage.Aborted, "had not ended when the run or the capture stopped"},
	} {
		if c.count > 0 {
			causes = append(causes, IncompleteCause{c.cause, english.Plural(int(c.count), "UHP request", "") + " " + c.predicate})
		}
	}
	for _, reason := range loss.InspectionReasons {
		if n := r.Losses[reason.Name]; n > 0 {
			causes = append(causes, IncompleteCause{reason.Name, formatLoss(reason.Name, n) + ". " + reason.Description})
		}
	}
	return causes
}

func (r *Report) formatNoSuccess() string {
	summary, counts, remainingCount := "no UHP request succeeded", r.Coverage.OtherStatuses, r.Exchanges.UHP
	var parts []string
	for _, status := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d got status %d", counts[status], status))
		remainingCount -= counts[status]
	}
	if parts == nil {
		return summary
	}
	if remainingCount > 0 {
		summary += ", not counting discovery and CORS preflights"
	}
	return summary + ": " + strings.Join(parts, ", ")
}

// HasUHPRequests reports whether a UHP request was observed, with or without a response.
func (r *Report) HasUHPRequests() bool {
	return r.Exchanges.UHP+r.Exchanges.Probe+r.Coverage.Unreachable > 0
}

// IsRejectedAsIncomplete reports whether the verdict is incomplete and neither AllowIncomplete nor FailOn tolerates that.
func (r *Report) IsRejectedAsIncomplete() bool {
	return r.Verdict == VerdictIncomplete && !r.AllowIncomplete && r.FailOn != Never
}
