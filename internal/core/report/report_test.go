package report

import (
	"reflect"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/policy"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
)

var epoch = time.Date(2027, 1, 2, 15, 4, 5, 0, time.UTC)

func newFinding(rule string, severity finding.Severity, second int) *finding.Finding {
	return &finding.Finding{
		Rule: rule, Severity: severity, Blame: finding.Server, Route: "GET /v1/responses/{id}", Summary: "a " + string(severity),
		Evidence: finding.Evidence{At: epoch.Add(time.Duration(second) * time.Second), Exchange: strconv.Itoa(second)},
	}
}

func newCatalog(ids ...string) finding.Catalog {
	var all finding.Catalog
	for _, id := range ids {
		all = append(all, &finding.RuleInfo{ID: id, Title: "The title of " + id})
	}
	return all
}

func TestCollectorAggregatesRepeatsUnderHighestPriority(t *testing.T) {
	var c Collector
	known := newFinding("a", finding.Warning, 3)
	known.IsInBaseline = true
	c.OnFinding(known)
	before := c.ListAggregates()
	c.OnFinding(newFinding("a", finding.Violation, 2))
	for second := range 10 {
		c.OnFinding(newFinding("a", finding.Warning, second))
	}
	other := newFinding("a", finding.Warning, 0)
	other.Cause = "other"
	c.OnFinding(other)

	all := c.ListAggregates()
	f := all[0]
	if len(all) != 2 || f.Count != 12 || f.Summary != "a violation" || f.IsInBaseline || !f.FirstSeen.Equal(epoch) || f.LastSeen.Sub(epoch) != 9*time.Second {
		t.Errorf("findings = %+v", all)
	}
	if len(f.Evidence) != MaxEvidence || f.Evidence[0].Exchange != "2" || f.Evidence[MaxEvidence-1].Exchange != "9" {
		t.Errorf("evidence = %+v, expected the violation first and the latest last", f.Evidence)
	}
	if before[0].Count != 1 {
		t.Error("a snapshot changed")
	}
}

func TestCollectorRemovesSupersededFindings(t *testing.T) {
	newSymptom := func(second int) *finding.Finding {
		f := newFinding("symptom", finding.Warning, second)
		f.IsProvisional, f.Summary = true, "at "+strconv.Itoa(second)
		return f
	}
	newCause := func(second int) *finding.Finding {
		f := newFinding("cause", finding.Violation, second)
		f.Supersedes = "symptom"
		return f
	}
	var c Collector
	sink := policy.New(nil, policy.Options{}, &c, t.Errorf)
	sink.OnFinding(newSymptom(1))
	sink.OnFinding(newSymptom(2))
	if all := c.ListAggregates(); len(all) != 1 || all[0].Count != 2 {
		t.Errorf("until they are replaced, findings = %+v", all)
	}
	sink.OnFinding(newCause(1))
	sink.OnFinding(newCause(3))
	if diff := cmp.Diff([]Aggregate{*NewAggregate(newSymptom(2))}, c.ListAggregates()[1:]); diff != "" {
		t.Error(diff)
	}

	for second := range finding.MaxProvisional {
		sink.OnFinding(newSymptom(4 + second))
	}
	sink.OnFinding(newCause(2))
	sink.OnFinding(newCause(4))
	if actual := c.ListAggregates()[1]; actual.Count != finding.MaxProvisional || actual.Summary != "at 2" {
		t.Errorf("beyond finding.MaxProvisional the oldest must become final; actual %+v", actual)
	}
}

func TestCollectorFailsRunBeyondMaxAggregates(t *testing.T) {
	var c Collector
	var all sync.WaitGroup
	for half := range 2 {
		all.Go(func() {
			for i := range maxAggregates {
				f := newFinding("a", finding.Warning, 0)
				f.Cause = strconv.Itoa(2*i + half)
				c.OnFinding(f)
			}
		})
	}
	all.Go(func() { c.ListAggregates() })
	all.Wait()
	c.OnFinding(newFinding("b", finding.Violation, 0))
	r := c.BuildReport(RunInfo{FailOn: OnViolation, Rules: newCatalog("a")})
	if len(r.Findings) != maxAggregates+2 || r.Rules[0].Failed != 2*maxAggregates || !r.Failed {
		t.Errorf("%d findings, %+v, failed = %v", len(r.Findings), r.Rules, r.Failed)
	}
}

func TestCollectorCountsEachExchangeOnce(t *testing.T) {
	var c Collector
	for _, x := range []finding.Exchange{{IsUHP: true}, {IsUHP: true}, {}, {IsUHP: true, Probe: "traversal"}, {IsUHP: true, Ending: traffic.Unreachable}} {
		c.OnStreamOpen(&x)
		c.OnExchangeEnd(&x)
	}
	if actual, expected := c.GetExchangeCounts(), (ExchangeCounts{UHP: 2, Other: 1, Probe: 1, Unreachable: 1}); actual != expected {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}

func TestReportNeverCountsSkipAsPass(t *testing.T) {
	var c Collector
	c.OnFinding(newFinding("fails", finding.Warning, 0))
	c.OnFinding(newFinding("off-since", finding.Warning, 0))
	r := c.BuildReport(RunInfo{
		Rules: newCatalog("passes", "fails", "crashes", "undecided", "idle", "off", "off-since"),
		RuleCounts: []finding.RuleCounts{
			{Rule: "passes", Passed: 3}, {Rule: "fails", Passed: 3, Failed: 1}, {Rule: "crashes", Passed: 3, Errors: 1},
			{Rule: "undecided", Unverified: 2, Reason: "no timing"}, {Rule: "off", Passed: 3},
		},
		Policy: policy.Status{SkipReasons: map[string]string{"off": "turned off", "off-since": "turned off"}},
	})
	var actual []string
	for _, rule := range r.Rules {
		actual = append(actual, string(rule.Outcome)+strconv.FormatInt(rule.Observed, 10))
	}
	if diff := cmp.Diff([]string{"pass3", "fail4", "error3", "skip0", "skip0", "skip0", "fail1"}, actual); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"undecided", "idle", "off"}, r.SkippedNotVerified); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]UnverifiedGroup{{"no timing", []string{"undecided"}}, {r.Rules[2].Reason, []string{"crashes"}}, {"turned off", []string{"off"}}, {NeverExercised, []string{"idle"}}}, r.GroupUnverifiedRules()); diff != "" {
		t.Error(diff)
	}
	if actual := new(Collector).BuildReport(RunInfo{Rules: newCatalog("idle")}).FormatResult(); actual != "Incomplete" {
		t.Errorf("an empty run is %q", actual)
	}
}

func TestReportExitStatus(t *testing.T) {
	for name, c := range map[string]struct {
		finding  finding.Finding
		claim    policy.DiscoveryResult
		expected [3]int
	}{
		"violation":    {finding: finding.Finding{Severity: finding.Violation}, expected: [3]int{1, 1, 0}},
		"warning":      {finding: finding.Finding{Severity: finding.Warning}, expected: [3]int{1, 0, 0}},
		"suppressed":   {finding: finding.Finding{Severity: finding.Violation, SuppressionReason: "known"}},
		"baseline":     {finding: finding.Finding{Severity: finding.Violation, IsInBaseline: true}, claim: policy.Unseen},
		"contradicted": {finding: finding.Finding{IsInBaseline: true}, claim: policy.Contradicted, expected: [3]int{1, 1, 0}},
	} {
		var collector Collector
		collector.OnFinding(&c.finding)
		for i, failOn := range []FailOn{OnWarning, OnViolation, Never} {
			r := collector.BuildReport(RunInfo{FailOn: failOn, Policy: policy.Status{Unsupported: []policy.UnsupportedCapability{{Discovery: c.claim}}}})
			if r.GetExitStatus() != c.expected[i] {
				t.Errorf("%s with --fail-on %s: %d", name, failOn, r.GetExitStatus())
			}
		}
	}
}

func TestAggregateCopiesEveryCommonField(t *testing.T) {
	var f finding.Finding
	for field, value := range reflect.ValueOf(&f).Elem().Fields() {
		switch value.Kind() {
		case reflect.String:
			value.SetString(field.Name)
		case reflect.Bool:
			value.SetBool(true)
		}
	}
	for field, actual := range reflect.ValueOf(*NewAggregate(&f)).Fields() {
		if expected := reflect.ValueOf(f).FieldByName(field.Name); expected.IsValid() && expected.Type() == field.Type && !expected.Equal(actual) {
			t.Errorf("%s is %v, expected %v", field.Name, actual, expected)
		}
	}
}
