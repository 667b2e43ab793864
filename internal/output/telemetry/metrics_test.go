package telemetry

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/core/timeline"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

const taskRoute = "POST /v1/responses"

var startTime = time.Date(2027, 1, 2, 15, 4, 5, 0, time.UTC)

func newExchange(id string) *finding.Exchange {
	return &finding.Exchange{
		ID: id, Start: startTime, Method: "POST", Route: taskRoute, Path: "/v1/responses", Status: 200,
		HeaderLatency: time.Second, Duration: time.Minute, Ending: traffic.Complete,
	}
}

func newStream(id string) *finding.Exchange {
	x := newExchange(id)
	x.Timeline, x.EventCount, x.FirstEventLatency, x.LongestGap = new(timeline.Timeline), 3, 2*time.Second, 40*time.Second
	return x
}

func newFinding(exchange, rule string) *finding.Finding {
	return &finding.Finding{Rule: rule, Severity: finding.Violation, Evidence: finding.Evidence{Exchange: exchange, At: startTime.Add(time.Second)}}
}

func newTestMetrics(losses *loss.Counter) *Metrics {
	return NewMetrics([]string{"a"}, func() []finding.RuleCounts { return []finding.RuleCounts{{Rule: "a", Passed: 7, Unverified: 2}} }, losses)
}

func scrapeMetrics(m *Metrics) string {
	recorder := httptest.NewRecorder()
	m.ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return recorder.Body.String()
}

func assertSamples(t *testing.T, m *Metrics, lines ...string) {
	t.Helper()
	text := scrapeMetrics(m)
	for _, line := range lines {
		testenv.AssertContains(t, text, "\n"+metricPrefix+line+"\n")
	}
}

func TestMetricsForAlertsStartAtZero(t *testing.T) {
	assertSamples(t, newTestMetrics(nil),
		`findings_total{rule="a",severity="violation",source="client",state="active"} 0`,
		`findings_total{rule="a",severity="warning",source="probe",state="active"} 0`,
		`any_loss_total 0`, `open_streams{source="client"} 0`, `cancel_to_terminal_seconds_count 0`)
}

func newPopulatedMetrics() *Metrics {
	var losses loss.Counter
	m := newTestMetrics(&losses)
	losses.Add("log-queue-full", 2)
	losses.Add("rule-panic", 1)
	m.OnStreamOpen(newStream("open"))
	m.OnStreamOpen(newStream("done"))
	m.OnExchangeEnd(newStream("done"))
	m.OnExchangeEnd(&finding.Exchange{Route: taskRoute, Ending: traffic.Unreachable})
	m.OnExchangeEnd(&finding.Exchange{Route: taskRoute, Status: 999})
	m.OnExchangeEnd(&finding.Exchange{Route: taskRoute, Status: 404, Probe: "traversal", HeaderLatency: 5 * time.Second})
	m.OnMeasurement(finding.CancelLatency, 3*time.Second)
	known, old, probed := newFinding("", "a"), newFinding("", "a"), newFinding("", "a")
	known.SuppressionReason, old.IsInBaseline, probed.Evidence.Probe = "a ticket", true, "traversal"
	for _, f := range []*finding.Finding{newFinding("", "a"), newFinding("", "a"), known, old, probed} {
		m.OnFinding(f)
	}
	return m
}

func TestMetricsHaveExpectedLabels(t *testing.T) {
	const client, probe = `route="POST /v1/responses",source="client"`, `route="POST /v1/responses",source="probe"`
	assertSamples(t, newPopulatedMetrics(),
		`findings_total{rule="a",severity="violation",source="client",state="active"} 2`,
		`findings_total{rule="a",severity="violation",source="client",state="suppressed"} 1`,
		`findings_total{rule="a",severity="violation",source="client",state="baseline"} 1`,
		`findings_total{rule="a",severity="violation",source="probe",state="active"} 1`,
		`exchanges_total{`+client+`,status="2xx"} 1`, `exchanges_total{`+client+`,status="unreachable"} 1`,
		`exchanges_total{`+client+`,status="other"} 1`, `exchanges_total{`+probe+`,status="4xx"} 1`,
		`time_to_headers_seconds_count{`+client+`} 3`, `time_to_headers_seconds_sum{`+probe+`} 5`,
		`time_to_first_event_seconds_sum{`+client+`} 2`, `longest_gap_seconds_sum{`+client+`} 40`, `cancel_to_terminal_seconds_sum 3`,
		`open_streams{source="client"} 1`, `rule_outcomes{outcome="pass",rule="a"} 7`, `rule_outcomes{outcome="unverified",rule="a"} 2`,
		`losses_total{reason="log-queue-full"} 2`, `any_loss_total 3`)
}

func TestMetricsLabelOnlyRouteTemplates(t *testing.T) {
	m := newTestMetrics(nil)
	for n := range 1000 {
		m.OnExchangeEnd(&finding.Exchange{Route: fmt.Sprint("GET /", n), Status: 200})
	}
	assertSamples(t, m, `exchanges_total{route="OTHER /{outside}",source="client",status="2xx"} 1000`)
}

func TestMetricsAndAlertsPassPromtool(t *testing.T) {
	promtool := testenv.FindProgram(t, "promtool")
	for _, args := range [][]string{{"check", "metrics"}, {"test", "rules", filepath.Join(testenv.GetRepositoryRoot(), "docs", "alerts_test.yaml")}} {
		cmd := exec.CommandContext(t.Context(), promtool, args...)
		cmd.Stdin = strings.NewReader(scrapeMetrics(newPopulatedMetrics()))
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("promtool %s: %v\n%s", args, err, output)
		}
	}
}

func TestMetricsInDocsAndAlertsExist(t *testing.T) {
	names, served := regexp.MustCompile(metricPrefix+`\w+`), scrapeMetrics(newPopulatedMetrics())
	for _, file := range []string{"alerts.yaml", "telemetry.md"} {
		text, err := os.ReadFile(filepath.Join(testenv.GetRepositoryRoot(), "docs", file))
		testenv.RequireNoError(t, err)
		for _, name := range names.FindAllString(string(text), -1) {
			if !regexp.MustCompile(name + `\b`).MatchString(served) {
				t.Errorf("%s names %s, which is not served", file, name)
			}
		}
	}
}

func BenchmarkMetrics(b *testing.B) {
	m, x := newTestMetrics(nil), newExchange("id")
	for b.Loop() {
		m.OnExchangeEnd(x)
	}
}
