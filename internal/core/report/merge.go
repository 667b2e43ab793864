package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
)

// MergeReports combines reports, which is keyed by replica name, without modifying them. The settings and the list of
// rules are those of reports[localReplica].
func MergeReports(localReplica string, reports map[string]*Report) *Report {
	merged := *reports[localReplica]
	merged.Replicas = slices.Sorted(maps.Keys(reports))
	merged.Exchanges, merged.Coverage, merged.Losses, merged.Findings = ExchangeCounts{}, Coverage{}, map[string]int64{}, nil
	merged.Injections, merged.InjectionCounts = nil, nil
	aggregates := map[finding.Key]*Aggregate{}
	var ruleCounts []finding.RuleCounts
	for _, name := range merged.Replicas {
		part := reports[name]
		merged.Exchanges.addCounts(part.Exchanges)
		merged.Coverage.addCounts(part.Coverage)
		merged.addInjections(part)
		for reason, n := range part.Losses {
			merged.Losses[reason] += n
		}
		for _, f := range part.Findings {
			addReplicaFinding(name, f, aggregates)
		}
		ruleCounts = finding.SumRuleCounts(ruleCounts, part.getRuleCounts())
	}
	for _, f := range aggregates {
		f.Summary += " Seen on " + formatReplicas(f.Replicas) + "."
		merged.Findings = append(merged.Findings, *f)
	}
	slices.SortFunc(merged.Findings, compareByPriority)
	merged.updateRuleResults(ruleCounts)
	merged.updateVerdict()
	return &merged
}

func (e *ExchangeCounts) addCounts(other ExchangeCounts) {
	*e = ExchangeCounts{UHP: e.UHP + other.UHP, Other: e.Other + other.Other, Probe: e.Probe + other.Probe, Unreachable: e.Unreachable + other.Unreachable}
}

func addReplicaFinding(replica string, f Aggregate, byKey map[finding.Key]*Aggregate) {
	key := f.GetKey()
	f.Evidence = slices.Clone(f.Evidence)
	var replicas []string
	aggregates := &f
	if earlier := byKey[key]; earlier != nil {
		replicas, aggregates = earlier.Replicas, mergeAggregates(earlier, aggregates)
	}
	aggregates.Replicas = append(replicas, replica) //nolint:gocritic // mergeAggregates may return either argument
	byKey[key] = aggregates
}

func (r *Report) getRuleCounts() []finding.RuleCounts {
	ruleCounts := make([]finding.RuleCounts, len(r.Rules))
	for i, rule := range r.Rules {
		ruleCounts[i] = finding.RuleCounts{Rule: rule.ID, Passed: rule.Observed - rule.Failed, Failed: rule.Failed, Unverified: rule.Unverified, Errors: rule.Errors}
		if rule.Unverified > 0 {
			ruleCounts[i].Reason = rule.Reason
		}
	}
	return ruleCounts
}

// updateRuleResults recomputes the result of each rule that has a non-zero count in ruleCounts.
func (r *Report) updateRuleResults(ruleCounts []finding.RuleCounts) {
	r.Rules, r.SkippedNotVerified = slices.Clone(r.Rules), nil
	for i, rule := range r.Rules {
		t := ruleCounts[slices.IndexFunc(ruleCounts, func(t finding.RuleCounts) bool { return t.Rule == rule.ID })]
		if cmp.Or(t.Passed, t.Failed, t.Unverified, t.Errors) > 0 {
			r.Rules[i] = newRuleResult(&finding.RuleInfo{ID: rule.ID, Title: rule.Title}, t, 0, "")
		}
		if r.Rules[i].Outcome == Skip {
			r.SkippedNotVerified = append(r.SkippedNotVerified, rule.ID)
		}
	}
}

func formatReplicas(names []string) string {
	const maxNames = 3
	switch {
	case len(names) == 1:
		return "replica " + names[0]
	case len(names) > maxNames:
		return fmt.Sprintf("replicas %s and %d more", strings.Join(names[:maxNames], ", "), len(names)-maxNames)
	}
	return "replicas " + strings.Join(names, ", ")
}
