package report

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/timeline"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func newExchange(status int, ending traffic.Ending) finding.Exchange {
	return finding.Exchange{IsUHP: true, Method: "POST", Route: "POST /v1/responses", Status: status, Ending: ending}
}

func newStream(route string, ending traffic.Ending, lastKind timeline.Kind) finding.Exchange {
	x := newExchange(200, ending)
	x.Route, x.Timeline = route, new(timeline.Timeline)
	x.Timeline.Add(timeline.Entry{Kind: lastKind})
	return x
}

func buildReportOf(c *Collector, losses map[string]int64, exchanges ...finding.Exchange) *Report {
	for _, x := range exchanges {
		c.OnExchangeEnd(&x)
	}
	return c.BuildReport(RunInfo{FailOn: OnViolation, Rules: newCatalog("a"), RuleCounts: []finding.RuleCounts{{Rule: "a", Passed: 1}}, Losses: losses})
}

func TestVerdictNamesEachIncompleteCause(t *testing.T) {
	type exchanges = []finding.Exchange
	success, unauthorized := newExchange(200, traffic.Complete), newExchange(401, traffic.Complete)
	probe := finding.Exchange{IsUHP: true, Probe: "discovery", Status: 200, Ending: traffic.Complete}
	discovery := finding.Exchange{IsUHP: true, Route: discoveryRoute, Status: 200, Ending: traffic.Complete}
	for name, c := range map[string]struct {
		exchanges            exchanges
		lossReason, expected string
	}{
		"errors beside a success":  {exchanges: exchanges{success, unauthorized, newExchange(502, traffic.Complete)}},
		"only discovery":           {exchanges: exchanges{discovery}},
		"discovery and a success":  {exchanges: exchanges{discovery, unauthorized, success}},
		"discovery and 401":        {exchanges: exchanges{discovery, unauthorized}, expected: "no-success"},
		"discovery and 403":        {exchanges: exchanges{discovery, newExchange(403, traffic.Complete)}, expected: "no-success"},
		"discovery and 502":        {exchanges: exchanges{discovery, {IsUHP: true, Status: 502, IsGatewayError: true}}, expected: "no-success gateway-error"},
		"307 inside the API":       {exchanges: exchanges{success, newExchange(307, traffic.Complete)}},
		"307 outside the API":      {exchanges: exchanges{success, {IsUHP: true, Route: createTaskRoute, Status: 307, Cause: finding.CauseRedirectOutsideAPI}}, expected: "redirected"},
		"only a probe":             {exchanges: exchanges{probe}},
		"client disconnected":      {exchanges: exchanges{success, newExchange(0, traffic.ClientClosed)}},
		"other path unreachable":   {exchanges: exchanges{success, {Ending: traffic.Unreachable}}},
		"probe unreachable":        {exchanges: exchanges{success, {IsUHP: true, Probe: "discovery", Ending: traffic.Unreachable}}},
		"stream reset":             {exchanges: exchanges{newStream("", traffic.Reset, timeline.Chunk)}},
		"feed aborted":             {exchanges: exchanges{newStream("GET /v1/harnesses/{id}/events", traffic.Aborted, timeline.Chunk)}},
		"finished stream aborted":  {exchanges: exchanges{newStream("", traffic.Aborted, timeline.Terminal)}},
		"output loss":              {exchanges: exchanges{success}, lossReason: "log-exchange-dropped"},
		"only another path":        {exchanges: exchanges{{Status: 200}}, expected: "no-traffic"},
		"login redirect":           {exchanges: exchanges{newExchange(302, traffic.Complete), {Status: 200}}, expected: "no-success redirected"},
		"only a probe succeeded":   {exchanges: exchanges{unauthorized, probe}, expected: "no-success"},
		"only preflight succeeded": {exchanges: exchanges{unauthorized, {IsUHP: true, Method: "OPTIONS", Status: 204}}, expected: "no-success"},
		"upstream stopped":         {exchanges: exchanges{success, newExchange(200, traffic.Reset), newExchange(0, traffic.Unreachable)}, expected: "unreachable truncated"},
		"expired login session":    {exchanges: exchanges{success, {IsUHP: true, Route: createTaskRoute, Status: 302}}, expected: "redirected"},
		"download redirect":        {exchanges: exchanges{success, {IsUHP: true, Route: uhp.MatchRoute("GET", "/v1/containers/c/files/f/content").Template, Status: 302}}},
		"gateway error":            {exchanges: exchanges{success, {IsUHP: true, Status: 502, IsGatewayError: true}}, expected: "gateway-error"},
		"open stream aborted":      {exchanges: exchanges{newStream("", traffic.Aborted, timeline.Chunk)}, expected: "aborted"},
		"inspection loss":          {exchanges: exchanges{success}, lossReason: "inspection-size-limit", expected: "inspection-size-limit"},
	} {
		r := buildReportOf(new(Collector), map[string]int64{c.lossReason: 1}, c.exchanges...)
		var causes []string
		for _, cause := range r.IncompleteCauses {
			causes = append(causes, cause.Cause)
		}
		if actual := strings.Join(causes, " "); actual != c.expected || (r.Verdict == VerdictPassed) != (actual == "") || r.IsRejectedAsIncomplete() != (actual != "") {
			t.Errorf("%s: verdict %s with causes %q, expected %q", name, r.Verdict, actual, c.expected)
		}
	}
}

func TestVerdictIsFailedEvenIfIncomplete(t *testing.T) {
	var c Collector
	c.OnFinding(newFinding("a", finding.Violation, 0))
	r := buildReportOf(&c, nil, newExchange(401, traffic.Complete), newExchange(401, traffic.Complete), newExchange(301, traffic.Complete))
	testenv.AssertEqual(t, VerdictFailed, r.Verdict)
	testenv.AssertEqual(t, []string{
		"no task was evaluated: no request created or read one successfully",
		"incomplete: no UHP request succeeded: 1 got status 301, 2 got status 401",
	}, r.ListNotes())
}

func TestMergedVerdictCoversEveryReplica(t *testing.T) {
	reports := map[string]*Report{"idle": buildReportOf(new(Collector), nil), "healthy": buildReportOf(new(Collector), nil, newExchange(200, traffic.Complete))}
	if merged := MergeReports("idle", reports); merged.Verdict != VerdictPassed || len(merged.ListNotes()) > 0 {
		t.Errorf("verdict %s with notes %q", merged.Verdict, merged.ListNotes())
	}
	reports["disconnected"] = buildReportOf(new(Collector), nil, newExchange(0, traffic.Unreachable))
	testenv.AssertEqual(t, []string{"1 UHP request got no response from the upstream"}, MergeReports("healthy", reports).ListIncompleteSummaries())
}

func TestUninspectedHostsAreListedUpToLimit(t *testing.T) {
	var c Collector
	for i := range 2 * maxUninspectedHosts {
		c.CountUninspectedHost("host" + strconv.Itoa(i) + ".test:443")
	}
	c.CountUninspectedHost("host0.test:443")
	r := buildReportOf(&c, nil, newExchange(200, traffic.Complete))
	hosts := r.Coverage.UninspectedHosts
	if len(hosts) != maxUninspectedHosts+1 || hosts["host0.test:443"] != 2 || hosts[overflowHost] != maxUninspectedHosts || r.Verdict != VerdictPassed {
		t.Errorf("verdict %s with hosts %v", r.Verdict, hosts)
	}
	if !slices.ContainsFunc(r.ListNotes(), func(note string) bool { return strings.Contains(note, "host1.test:443") }) {
		t.Errorf("notes = %q", r.ListNotes())
	}
}
