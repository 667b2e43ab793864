package report

import (
	"slices"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
)

func TestMergeAggregatesWithoutModifyingItsInput(t *testing.T) {
	buildReport := func(severity finding.Severity, ruleCounts ...finding.RuleCounts) *Report {
		var c Collector
		c.OnFinding(&finding.Finding{Rule: "broken", Severity: severity, Summary: "It was a " + string(severity) + "."})
		return c.BuildReport(RunInfo{
			FailOn: OnViolation, Rules: finding.Catalog{{ID: "broken"}, {ID: "passing"}, {ID: "unverified"}},
			RuleCounts: ruleCounts, Losses: map[string]int64{"queue-full": 2},
		})
	}
	local := buildReport(finding.Warning)
	merged := MergeReports("a", map[string]*Report{
		"a": local, "b": buildReport(finding.Violation, finding.RuleCounts{Rule: "passing", Passed: 3}, finding.RuleCounts{Rule: "unverified", Unverified: 1, Reason: "why"}),
	})
	if f := merged.Findings; len(f) != 1 || f[0].Count != 2 || f[0].Summary != "It was a violation. Seen on replicas a, b." || !merged.Failed {
		t.Errorf("findings = %+v", f)
	}
	expected := []RuleResult{
		{ID: "broken", Outcome: Fail, Observed: 2, Failed: 2}, {ID: "passing", Outcome: Pass, Observed: 3},
		{ID: "unverified", Outcome: Skip, Unverified: 1, Reason: "why"},
	}
	if !slices.Equal(merged.Rules, expected) || !slices.Equal(merged.SkippedNotVerified, []string{"unverified"}) || merged.Losses["queue-full"] != 4 {
		t.Errorf("merged %+v", merged)
	}
	if local.Failed || local.Findings[0].Count != 1 || local.Rules[1].Outcome != Skip || local.Losses["queue-full"] != 2 {
		t.Errorf("Merge modified its input: %+v", local)
	}
}
