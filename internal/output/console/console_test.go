package console

import (
	"bytes"
	"encoding/json/v2"
	"io"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rivo/uniseg"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/core/policy"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/core/timeline"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/platform/logging"
	"github.com/uhp-probe/uhp-probe/internal/platform/queue"
	"github.com/uhp-probe/uhp-probe/rules"
)

var startTime = time.Date(2027, 1, 2, 15, 4, 5, 0, time.Local)

func newExchange() *finding.Exchange {
	return &finding.Exchange{
		ID: "k-1", Start: startTime, Method: "GET", Host: "api.test", Path: "/v1/responses/resp_1", Route: "GET /v1/responses/{id}",
		IsUHP: true, Status: 200, Duration: 12 * time.Millisecond, WireSize: 2048, Ending: traffic.Complete,
	}
}

func newFinding() *finding.Finding {
	return &finding.Finding{
		Rule: "stream-buffered", Severity: finding.Violation, Blame: finding.Intermediary, Cause: "compression",
		Route: "POST /v1/responses", Spec: "streaming §1", Fix: "Leave text/event-stream out of the compressed types.",
		Summary:  "All 41 events arrived in one burst after 4.2s of silence, although the task produced them over that whole time.",
		Evidence: finding.Evidence{At: startTime, Exchange: "k-2", Request: "POST /v1/responses", Expected: "a steady flow", Actual: "one burst"},
	}
}

func newReport() *report.Report {
	var c report.Collector
	known := newFinding()
	known.Rule, known.SuppressionReason = "stream-silence", "until March"
	c.OnFinding(newFinding())
	c.OnFinding(known)
	c.OnExchangeEnd(newExchange())
	var all finding.Catalog
	for id := range strings.FieldsSeq("stream-buffered stream-silence stream-sequence stream-resume cancel-a cancel-b cancel-c") {
		all = append(all, &finding.RuleInfo{ID: id})
	}
	return c.BuildReport(report.RunInfo{
		FailOn: report.OnViolation, Rules: all, RuleCounts: []finding.RuleCounts{{Rule: "stream-sequence", Passed: 1}},
		Policy: policy.Status{Suppressions: []policy.SuppressionUsage{{Rule: "cancel-a", State: policy.Unused}}},
		Losses: map[string]int64{"body-too-large": 2},
	})
}

func captureOutput(t *testing.T, o Options, write func(*Console)) string {
	t.Helper()
	var out bytes.Buffer
	c := New(&out, o)
	write(c)
	testenv.RequireNoError(t, c.Close(t.Context()))
	return out.String()
}

func assertCounts(t *testing.T, actual string, counts map[string]int) {
	t.Helper()
	for text, expected := range counts {
		if n := strings.Count(actual, text); n != expected {
			t.Errorf("%q occurs %d times, expected %d in\n%.3000s", text, n, expected, actual)
		}
	}
}

func TestExchangeIsOneLine(t *testing.T) {
	for expected, mutate := range map[string]func(*finding.Exchange){
		"200 GET /v1/responses/resp_1  12ms · 2.0 kB":                    func(*finding.Exchange) {},
		"200 GET /v1/responses/resp_1  12ms · 2.0 kB · probe: traversal": func(x *finding.Exchange) { x.Probe = "traversal" },
		"200 GET /v1/responses/resp_1  stream opened":                    func(x *finding.Exchange) { x.Ending = "" },
		`200 GET /\x1b[2J\n\u202eé  12ms · 2.0 kB · not UHP`:             func(x *finding.Exchange) { x.Path, x.IsUHP = "/\x1b[2J\n\u202eé", false },
		"200 GET /v1/responses/resp_1  12ms · 3 events, first at 1.3ms · client left": func(x *finding.Exchange) {
			x.Timeline, x.EventCount, x.FirstEventLatency, x.Ending = &timeline.Timeline{}, 3, 1260*time.Microsecond, traffic.ClientClosed
		},
		"--- GET /v1/responses/resp_1  api.test is unreachable: connection refused": func(x *finding.Exchange) {
			x.Status, x.Ending, x.Cause = 0, traffic.Unreachable, "connection refused"
		},
	} {
		x := newExchange()
		mutate(x)
		if actual := captureOutput(t, Options{}, func(c *Console) { c.OnExchangeEnd(x) }); actual != "15:04:05  "+expected+"\n" {
			t.Errorf("actual %q, expected %q", actual, expected)
		}
		if actual := captureOutput(t, Options{Quiet: true}, func(c *Console) { c.OnExchangeEnd(x) }); (actual != "") != (x.Ending == traffic.Unreachable) {
			t.Errorf("quiet shows %q for %q", actual, expected)
		}
	}
}

func TestFindingRepeatsAreAggregated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		actual := captureOutput(t, Options{}, func(c *Console) {
			warning := newFinding()
			warning.Severity = finding.Warning
			c.OnFinding(warning)
			for range 99 {
				c.OnFinding(newFinding())
			}
			time.Sleep(reminderInterval)
			c.OnFinding(newFinding())
			c.OnFinding(newFinding())
			otherRoute := newFinding()
			otherRoute.Route = "GET /v1/uhp"
			c.OnFinding(otherRoute)
		})
		assertCounts(t, actual, map[string]int{"▲ warning": 1, "✗ violation": 1, "again": 1, "GET /v1/uhp  as above": 1, "100 times so far": 1, "\x1b": 0, "\n\n\n": 0})
	})
}

func TestFindingNamesReplacedRule(t *testing.T) {
	f := newFinding()
	f.Supersedes = "stream-keepalive"
	for expected, o := range map[string]Options{"replaces  this exchange's stream-keepalive": {}, `"replaces":"stream-keepalive"`: {JSON: true}} {
		assertCounts(t, captureOutput(t, o, func(c *Console) { c.OnFinding(f) }), map[string]int{expected: 1})
	}
}

func TestFindingWrapsToTerminalWidth(t *testing.T) {
	f := newFinding()
	f.Route = "GET /v1/containers/{id}/files/{file}/content"
	f.Evidence.Actual = strings.Repeat("漢字 ", 30) + "\x1b]0;title\a"
	actual := string(layout{width: 60}.appendFindingBlock(nil, f))
	for line := range strings.Lines(actual) {
		if uniseg.StringWidth(line) > 60 {
			t.Errorf("too wide: %s", line)
		}
	}
	assertCounts(t, actual, map[string]int{"漢字": 30, "\x1b": 0, "an intermediary": 1, "streaming §1": 1, "expected  a steady flow": 1})

	var out bytes.Buffer
	testenv.RequireNoError(t, PrintFinding(&out, f))
	assertCounts(t, out.String(), map[string]int{f.Summary: 1, f.Fix: 1})
}

// blockedWriter blocks every write until unblock is closed.
type blockedWriter struct {
	unblock chan struct{}
	bytes.Buffer
}

func (g *blockedWriter) Write(p []byte) (int, error) {
	<-g.unblock
	return g.Buffer.Write(p)
}

func TestConsoleDropsOnlyExchangesWhenStderrBlocks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out, losses := &blockedWriter{unblock: make(chan struct{})}, &loss.Counter{}
		c := New(out, Options{Losses: losses})
		c.Infof("listening")
		synctest.Wait()
		capacity := int(queueQuotas[kindExchange].capacity)
		for range capacity + 5 {
			c.OnExchangeEnd(newExchange())
		}
		c.OnFinding(newFinding())
		c.LogSummary(newReport())
		close(out.unblock)
		testenv.RequireNoError(t, c.Close(t.Context()))
		assertCounts(t, out.String(), map[string]int{"200 GET": capacity, newFinding().Fix: 1, "Failed": 1})
		if actual := losses.GetCounts(); len(actual) != 1 || actual["log-exchange-dropped"] != 5 {
			t.Errorf("losses = %v", actual)
		}
	})
}

func TestJSONLinesAreValidAndUnsampled(t *testing.T) {
	actual := captureOutput(t, Options{JSON: true}, func(c *Console) {
		c.Warnf("two\nlines \xff")
		for range 1000 {
			c.OnExchangeEnd(newExchange())
			c.OnFinding(newFinding())
		}
		c.LogSummary(newReport())
	})
	for line := range strings.Lines(actual) {
		var entry struct {
			Time time.Time `json:"time"`
		}
		if err := json.Unmarshal([]byte(line), &entry); err != nil || entry.Time.IsZero() {
			t.Fatalf("%v: %s", err, line)
		}
	}
	assertCounts(t, actual, map[string]int{
		"\n": 2002, `"msg":"exchange"`: 1000, `"msg":"finding"`: 1000, `"actual":"one burst"`: 1000, `"rules_passed":["stream-sequence"]`: 1,
	})
}

func TestSummaryHasEverySection(t *testing.T) {
	assertCounts(t, captureOutput(t, Options{}, func(c *Console) { c.LogSummary(newReport()) }), map[string]int{
		"1 UHP exchange":                           1,
		"✓ 1 passed\n  stream-sequence\n":          1,
		"never exercised: stream-resume, cancel-*": 1,
		"✗ violation  stream-buffered":             1,
		"suppressed: until March":                  1,
		"unused suppression of cancel-a":           1,
		"body-too-large":                           1,
		"Failed  1 violation, 0 warnings, 1 known; 1 rule passed, 4 not verified\n": 1,
	})
}

func TestCatalogListsEveryRule(t *testing.T) {
	all := rules.Catalog
	var list, explanation, array bytes.Buffer
	for _, err := range []error{ListRules(&list, all), ExplainRule(&explanation, all[0]), WriteRulesJSON(&array, all)} {
		testenv.RequireNoError(t, err)
	}
	var entries []map[string]any
	if err := json.Unmarshal(array.Bytes(), &entries); err != nil || len(entries) != len(all) {
		t.Fatalf("%d entries: %v", len(entries), err)
	}
	for i, r := range all {
		if entries[i]["id"] != r.ID || !strings.Contains("\n"+list.String(), "\n"+r.ID+" ") {
			t.Errorf("%s is missing", r.ID)
		}
	}
	assertCounts(t, explanation.String(), map[string]int{all[0].Explanation: 1, all[0].Fix: 1})
}

func TestCatalogPrintsSortedCauses(t *testing.T) {
	rule := &finding.RuleInfo{ID: "a-rule", Fix: "Fix it.", Causes: map[string]string{"z": "Third.", "long-name": "Second.", "a": "First."}}
	var text, array bytes.Buffer
	testenv.RequireNoError(t, ExplainRule(&text, rule))
	testenv.AssertContains(t, text.String(), "Fix it.\n\ncauses\n  a          First.\n  long-name  Second.\n  z          Third.\n")

	withoutCauses := &finding.RuleInfo{ID: "b-rule"}
	text.Reset()
	testenv.RequireNoError(t, ExplainRule(&text, withoutCauses))
	testenv.AssertNotContains(t, text.String(), "causes")

	testenv.RequireNoError(t, WriteRulesJSON(&array, finding.Catalog{rule, withoutCauses}))
	testenv.AssertContains(t, strings.Join(strings.Fields(array.String()), ""),
		`"causes":{"a":"First.","long-name":"Second.","z":"Third."}`, `"causes":{}`)
}

func TestNoticePrintsOneLinePerStackFrame(t *testing.T) {
	description := logging.DescribePanic("value")
	logPanic := func(c *Console) { c.Errorf("rule \x1b[2J panicked: %s", description) }

	// The narrow width would wrap every frame.
	text := captureOutput(t, Options{}, func(c *Console) {
		c.formatter.(*textFormatter).width = 70
		logPanic(c)
	})
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	testenv.AssertContains(t, lines[0], `error: rule \x1b[2J panicked`)
	frames := lines[2:] // after the message and the goroutine header
	testenv.AssertEqual(t, strings.Count(description, "\n\t"), len(frames))
	framePattern := regexp.MustCompile(`^ {10}\S.*  \S.*\.go:\d+`)
	for _, frame := range frames {
		if !framePattern.MatchString(frame) {
			t.Errorf("expected a function and its file in %q", frame)
		}
	}
	testenv.AssertNotContains(t, text, `\t`, "\t", "\x1b")

	line := captureOutput(t, Options{JSON: true}, logPanic)
	var decoded map[string]string
	testenv.RequireNoError(t, json.Unmarshal([]byte(line), &decoded))
	testenv.AssertEqual(t, 1, strings.Count(line, "\n"))
	testenv.AssertContains(t, decoded["msg"], description)
}

func TestNoticeIndentsAndEscapesWireText(t *testing.T) {
	const wireText = "a\n15:04:05  200 GET /\r\ngoroutine \x1b[2J\n\n15:04:05  200 GET /\u2028b"
	for _, log := range []func(*Console, string, ...any){(*Console).Infof, (*Console).Warnf, (*Console).Errorf} {
		text := captureOutput(t, Options{}, func(c *Console) { log(c, "%s", wireText) })
		testenv.AssertNotContains(t, text, "\r", "\x1b", "\u2028")
		testenv.AssertEqual(t, strings.Count(text, "\n")-1, strings.Count(text, "\n"+strings.Repeat(" ", timestampWidth)))
	}
}

// BenchmarkExchangeLine measures queueing and formatting together, and drops no line.
func BenchmarkExchangeLine(b *testing.B) {
	for name, o := range map[string]Options{"text": {}, "json": {JSON: true}} {
		b.Run(name, func(b *testing.B) {
			c, x := New(io.Discard, o), newExchange()
			_ = c.queue.Close(b.Context())
			c.queue = queue.New(2000, 0, c.writeBatch) // omit batchInterval, which uses no CPU
			b.ReportAllocs()
			for b.Loop() {
				for c.pendingCounts[kindExchange].Load() > 1000 {
					runtime.Gosched()
				}
				c.OnExchangeEnd(x)
			}
			testenv.RequireNoError(b, c.Close(b.Context()))
		})
	}
}
