package engine

import (
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

func TestFactHookReadsAndWithdrawsItsOutcome(t *testing.T) {
	type testFact struct{ factstore.Metadata }
	for name, c := range map[string]struct {
		report   func(*Check)
		expected finding.RuleCounts
	}{
		"pass":    {func(c *Check) { c.Pass() }, finding.RuleCounts{Rule: "test-fact", Unverified: 1, Reason: "withdrawn"}},
		"finding": {func(c *Check) { c.Fail("test", "Summary.") }, finding.RuleCounts{Rule: "test-fact", Failed: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			rule := newRule("test-fact", func(_ *Check, x *Exchange) { x.StoreFact(new(testFact)) })
			rule.Hooks = append(rule.Hooks, OnFact(func(check *Check, _ *testFact, _ factstore.History) {
				testenv.AssertEqual(t, false, check.HasFailed() || check.IsUnverified())
				c.report(check)
				check.WithdrawPass("withdrawn")
				testenv.AssertEqual(t, c.expected.Failed == 1, check.HasFailed())
				testenv.AssertEqual(t, c.expected.Unverified == 1, check.IsUnverified())
			}))
			rules := RuleSet{Rules: []*Rule{rule}, FactTypes: []factstore.Type{factstore.NewType[*testFact]("test")}}
			e, err := New(Config{}, rules, finding.NopSink{})
			testenv.RequireNoError(t, err)
			runExchange(e)
			testenv.AssertEqual(t, []finding.RuleCounts{c.expected}, e.GetRuleCounts())
		})
	}
}
