package finding_test

import (
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func TestRemoveSupersededRemovesOnlyProvisionalFindingsOfSameExchange(t *testing.T) {
	first, second := finding.Evidence{Exchange: "1"}, finding.Evidence{Exchange: "2"}
	all := []*finding.Finding{
		{Rule: "symptom", IsProvisional: true, Evidence: first},
		{Rule: "symptom", IsProvisional: true, Evidence: second},
		{Rule: "symptom", Evidence: first},
		{Rule: "other", IsProvisional: true, Evidence: first},
		{Rule: "cause", Supersedes: "symptom", Evidence: first},
	}
	remaining := finding.RemoveSuperseded(all)
	testenv.AssertEqual(t, all[1:], remaining)
}

func TestSumRuleCountsAddsByRule(t *testing.T) {
	a := []finding.RuleCounts{{Rule: "x", Passed: 1, Failed: 2, Unverified: 3, Errors: 4, Reason: "old"}, {Rule: "y", Reason: "only"}}
	b := []finding.RuleCounts{{Rule: "z", Passed: 1}, {Rule: "y"}, {Rule: "x", Passed: 10, Failed: 20, Unverified: 30, Errors: 40, Reason: "new"}}
	testenv.AssertEqual(t, []finding.RuleCounts{
		{Rule: "x", Passed: 11, Failed: 22, Unverified: 33, Errors: 44, Reason: "new"}, {Rule: "y", Reason: "only"}, {Rule: "z", Passed: 1},
	}, finding.SumRuleCounts(a, b))
	testenv.AssertEqual(t, 1, a[0].Passed)
}

func TestCatalogFindsAndListsRules(t *testing.T) {
	catalog := finding.Catalog{{ID: "task-budget"}, {ID: "auth-credential-echo"}}
	testenv.AssertEqual(t, []string{"task-budget", "auth-credential-echo"}, catalog.ListIDs())
	testenv.AssertEqual(t, "auth", finding.GetFamily(catalog.FindRule("auth-credential-echo").ID))
	testenv.AssertEqual(t, nil, catalog.FindRule("task"))
}

// callLogger appends its name and the name of each call to calls.
type callLogger struct {
	name  string
	calls *[]string
}

func (l callLogger) logCall(method string)                            { *l.calls = append(*l.calls, l.name+" "+method) }
func (l callLogger) OnStreamOpen(*finding.Exchange)                   { l.logCall("open") }
func (l callLogger) OnStreamIdentified(*finding.Exchange)             { l.logCall("identified") }
func (l callLogger) OnFinding(*finding.Finding)                       { l.logCall("finding") }
func (callLogger) OnRetraction(*finding.Finding)                      {}
func (l callLogger) OnMeasurement(finding.Measurement, time.Duration) { l.logCall("measurement") }
func (l callLogger) OnExchangeEnd(*finding.Exchange)                  { l.logCall("end") }

func TestSinksForwardEveryCallInOrder(t *testing.T) {
	var calls []string
	sinks := finding.Sinks{callLogger{"a", &calls}, finding.NopSink{}, callLogger{"b", &calls}}
	sinks.OnStreamOpen(nil)
	sinks.OnStreamIdentified(nil)
	sinks.OnFinding(nil)
	sinks.OnMeasurement(finding.CancelLatency, 0)
	sinks.OnExchangeEnd(nil)
	testenv.AssertEqual(t, []string{
		"a open", "b open", "a identified", "b identified", "a finding", "b finding", "a measurement", "b measurement", "a end", "b end",
	}, calls)
}
