package sqlite

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/timeline"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/store"
)

func TestStorePersistsEveryField(t *testing.T) {
	dir := t.TempDir() + "/an odd #directory? 100%"
	s := mustOpenStore(t, dir)
	var expected []store.Exchange
	for n := range 2 {
		x := newStream(n, 3)
		x.Probe, x.TraceParent, x.Cause, x.Untimed, x.BlockedDuration = "conform", "00-ab-cd-01", "it's \"gone\"", true, time.Minute
		x.Capabilities = map[string]bool{"files": true, "shares": false}
		x.Timeline.Add(timeline.Entry{Kind: timeline.Cancel, Offset: -time.Second})
		x.Injections = []traffic.Injection{{Specification: "reset", At: x.Start.Add(time.Second), IsInterruption: true, Status: 503}}
		x.Timeline.CountDropped()
		for field, value := range reflect.ValueOf(*x).Fields() {
			// Only the verdict of the current run reads IsGatewayError.
			if value.IsZero() && field.Name != "IsGatewayError" {
				t.Errorf("%s is new: store it, and set it here", field.Name)
			}
		}
		expected = append(expected, store.Exchange{Exchange: x, IsStream: true})
	}
	expected[1].Findings = []*finding.Finding{newFinding(expected[1].Exchange, "rule")}
	s.OnExchangeEnd(expected[0].Exchange)
	s.addFailure(expected[1].Exchange, "rule")
	s.mustFlush()

	s = mustOpenStore(t, dir)
	for _, x := range expected {
		testenv.AssertEqual(t, x, mustSucceed(s.GetExchange(t.Context(), x.ID)))
	}
	if _, err := s.GetExchange(t.Context(), "' OR 1 --"); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("an unknown id gave %v", err)
	}
}

func TestStorePersistsTimelineOfOpenStreamWithFinding(t *testing.T) {
	s, x := mustOpenStore(t, t.TempDir()), newStream(0, 2)
	opened := *x
	opened.Ending, opened.EventCount, opened.ResponseID = "", 0, ""
	s.OnStreamOpen(&opened)
	s.OnFinding(newFinding(x, "rule"))
	s.mustFlush()
	actual := mustSucceed(s.GetExchange(t.Context(), x.ID))
	testenv.AssertEqual(t, []any{x.Timeline, traffic.Aborted, 2, x.ResponseID}, []any{actual.Timeline, actual.Ending, actual.EventCount, actual.ResponseID})

	x.Timeline.Add(timeline.Entry{Kind: timeline.Terminal, Offset: time.Second})
	s.OnExchangeEnd(x)
	s.mustFlush()
	testenv.AssertEqual(t, x, mustSucceed(s.GetExchange(t.Context(), x.ID)).Exchange)
	testenv.AssertEqual(t, 0, len(s.openStreams))
}

func pickRandom[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// The oracle is the matching of store.Query, applied to every stored exchange and finding.
func TestSearchAgreesWithLinearScan(t *testing.T) {
	s, random := mustOpenStore(t, t.TempDir()), rand.New(rand.NewPCG(1, 2))
	var all []store.Exchange
	var findings []*finding.Finding
	addFinding := func(x *store.Exchange) {
		f := newFinding(x.Exchange, pickRandom(random, "a", "b", "c"))
		f.Cause, f.Severity = pickRandom(random, "x", "y"), pickRandom(random, finding.Violation, finding.Warning)
		f.Evidence.At = f.Evidence.At.Add(time.Duration(len(findings)))
		f.SuppressionReason, f.IsInBaseline = pickRandom(random, "", "", "reason"), random.IntN(3) == 0
		x.Findings, findings = append(x.Findings, f), append(findings, f)
		// A finding about headers precedes the response ID.
		reported := *f
		reported.Evidence.ResponseID = pickRandom(random, "", f.Evidence.ResponseID)
		s.OnFinding(&reported)
	}
	const total = 5000
	for i, n := range random.Perm(total) {
		x := store.Exchange{Exchange: newExchange(n)}
		if random.IntN(10) == 0 {
			x = store.Exchange{Exchange: newStream(n, 2), IsStream: true}
		}
		x.Route, x.ResponseID = pickRandom(random, x.Route, x.Route, taskRoute, "GET /v1/uhp"), pickRandom(random, x.ResponseID, "", "resp_shared")
		for range pickRandom(random, 2, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0) {
			addFinding(&x)
		}
		if i < total/2 && random.IntN(100) == 0 {
			s.mustFlush()
		}
		s.OnExchangeEnd(x.Exchange)
		if all = append(all, x); random.IntN(50) == 0 {
			addFinding(&all[random.IntN(len(all))])
		}
	}
	s.mustFlush()
	for i, x := range all {
		stripped := *x.Exchange
		stripped.Timeline, all[i].Exchange = nil, &stripped
	}

	for range 150 {
		sample := pickRandom(random, all...)
		q := store.Query{
			Since: pickRandom(random, time.Time{}, pickRandom(random, all...).Start), Until: pickRandom(random, time.Time{}, sample.Start, epoch.AddDate(900, 0, 0)),
			Route: pickRandom(random, "", sample.Route), ResponseID: pickRandom(random, "", "", sample.ResponseID),
			Rule: pickRandom(random, "", "", "", "a"), Cause: pickRandom(random, "", "", "", "", "x"), Severity: pickRandom(random, "", "", "", "", finding.Warning),
			IDPrefix:   pickRandom(random, "", "", "", "", sample.ID, sample.ResponseID, sample.ResponseID[:min(7, len(sample.ResponseID))], sample.ResponseID[:min(25, len(sample.ResponseID))]),
			State:      pickRandom(random, "", "", "", "", "", "", finding.Active, finding.Suppressed, finding.InBaseline),
			FailedOnly: random.IntN(6) == 0, StreamsOnly: random.IntN(4) == 0, Limit: pickRandom(random, 1, 7, 30),
		}
		exchanges := q.SelectLatestExchanges(slices.DeleteFunc(slices.Clone(all), func(x store.Exchange) bool { return !q.MatchesExchange(x) }))
		if actual := mustSucceed(s.ListExchanges(t.Context(), q)); len(actual)+len(exchanges) > 0 && !reflect.DeepEqual(actual, exchanges) {
			t.Logf("%+v", q)
			testenv.AssertEqual(t, exchanges, actual)
		}
		found := q.SelectLatestFindings(slices.DeleteFunc(slices.Clone(findings), func(f *finding.Finding) bool { return !q.MatchesFinding(f) }))
		if actual := mustSucceed(s.ListFindings(t.Context(), q)); len(actual)+len(found) > 0 && !reflect.DeepEqual(actual, found) {
			t.Logf("%+v", q)
			testenv.AssertEqual(t, found, actual)
		}
	}
}

func TestRuleCountsAccumulateOverRunsAndProcesses(t *testing.T) {
	dir := t.TempDir()
	one, other := mustOpenStore(t, dir), mustOpenStore(t, dir)
	one.ruleCounts = []finding.RuleCounts{{Rule: "a", Passed: 1, Unverified: 2, Reason: "why"}}
	one.mustFlush()
	other.ruleCounts = []finding.RuleCounts{{Rule: "a", Failed: 1}, {Rule: "b", Errors: 1}}
	other.mustFlush()
	// A later fact can decide an unverified exchange, which lowers Unverified.
	one.ruleCounts = []finding.RuleCounts{{Rule: "a", Passed: 5, Unverified: 1, Reason: "why"}}
	expected := []finding.RuleCounts{{Rule: "a", Passed: 5, Failed: 1, Unverified: 1, Reason: "why"}, {Rule: "b", Errors: 1}}
	testenv.AssertEqual(t, expected, mustSucceed(one.GetRuleCounts(t.Context())))
	one.mustFlush()
	one.mustFlush()
	testenv.AssertEqual(t, expected, mustSucceed(mustOpenStore(t, dir).GetRuleCounts(t.Context())))
}
