package webui_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/core/timeline"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/output/admin"
	"github.com/uhp-probe/uhp-probe/internal/output/admin/api"
	"github.com/uhp-probe/uhp-probe/internal/output/webui"
	"github.com/uhp-probe/uhp-probe/internal/store/memory"
	"github.com/uhp-probe/uhp-probe/rules"
)

const (
	route  = "POST /v1/responses"
	markup = `</script><!-- <b id="injected">{{script}}</b>`
)

var testRules = []api.Rule{{
	ID: "stream-terminal", Level: finding.Must, Spec: "streaming §3", Explanation: "A client cannot detect a dead task.",
	Exercise: "Send `a stream`.", Faults: []string{"no-terminal"},
}}

type testServer struct {
	finding.Sinks
	server    *admin.Server
	collector report.Collector
}

func startServer(tb testing.TB, o admin.Options) *testServer {
	r := new(testServer)
	o.Addr, o.BuildReport, o.Rules = "127.0.0.1:0", r.buildReport, testRules
	var err error
	if r.server, err = admin.Listen(o); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { r.server.Close(context.Background()) })
	r.Sinks = finding.Sinks{&r.collector, r.server}
	return r
}

func (r *testServer) buildReport() *report.Report {
	return r.collector.BuildReport(report.RunInfo{FailOn: report.OnViolation, Rules: rules.Catalog, RuleCounts: []finding.RuleCounts{{Rule: "stream-sequence", Passed: 3}}})
}

// newStream returns an exchange whose events arrive in equal bursts, gap apart.
func newStream(id string, bursts, events int, gap time.Duration) *finding.Exchange {
	x := &finding.Exchange{
		ID: id, Start: time.Now(), Method: "POST", Path: "/v1/responses", Route: route, IsUHP: true, Status: 200, ResponseID: "resp_" + id,
		Ending: traffic.Complete, Duration: time.Duration(bursts) * gap, Timeline: new(timeline.Timeline),
	}
	for i := range bursts {
		addBurst(x, time.Duration(i+1)*gap, events)
	}
	return x
}

func addBurst(x *finding.Exchange, at time.Duration, events int) {
	x.Timeline.Add(timeline.Entry{Kind: timeline.Chunk, Offset: at, Size: uint32(100 * events)})
	for range events {
		x.Timeline.Add(timeline.Entry{Kind: timeline.Text, Offset: at, Size: 90})
	}
}

func newFinding(x *finding.Exchange, summary string) *finding.Finding {
	return &finding.Finding{
		Rule: "stream-buffered", Cause: "fixed-blocks", Severity: finding.Violation, Route: route, Summary: summary, Fix: "Set `proxy_buffering off;` there.",
		Evidence: finding.Evidence{Exchange: x.ID, At: x.Start.Add(time.Second), ResponseID: x.ResponseID},
	}
}

// addThreeStreams adds three streams. The second has HTML markup in its path and finding.
func (r *testServer) addThreeStreams() {
	streams := []*finding.Exchange{newStream("flowing", 100, 1, 30*time.Millisecond), newStream("blocks", 5, 20, 600*time.Millisecond), newStream("whole", 1, 100, 3*time.Second)}
	streams[1].Path = "/" + markup
	r.OnFinding(newFinding(streams[1], markup))
	for i, x := range streams {
		x.Start = x.Start.Add(time.Duration(i) * time.Millisecond)
		r.OnExchangeEnd(x)
	}
}

func TestWebUI(t *testing.T) {
	browser := newBrowser(t)
	for name, test := range map[string]func(context.Context, *testing.T){
		"live": testLive, "file": testServedFile, "report": testReport,
		"growing": testGrowingStream, "keyboard": testKeyboard, "token": testToken, "history": testHistory,
		"pending": testPendingExchange, "click": testClickDuringRefresh, "selection": testSelectionInURL, "restart": testLinksAfterRestart,
		"header findings": testHeaderFindingsByResponseID, "filters": testFilters, "coverage": testCoverage, "suppression": testSuppression, "pause": testPause,
	} {
		t.Run(name, func(t *testing.T) { test(browser, t) })
	}
}

func testLive(browser context.Context, t *testing.T) {
	r := startServer(t, admin.Options{Live: true})
	p := openTab(browser, t, r.server.GetURL())
	p.waitForText(".list", "No traffic Point a client")
	p.waitForText(".connection .open", "live")
	r.addThreeStreams()
	checkAllViews(p)
}

func testServedFile(browser context.Context, t *testing.T) {
	r := startServer(t, admin.Options{})
	r.addThreeStreams()
	p := openTab(browser, t, r.server.GetURL())
	p.waitForText(".connection", "not live")
	p.waitForText(".tabs [aria-current]", "Findings")
}

func testReport(browser context.Context, t *testing.T) {
	r := startServer(t, admin.Options{})
	r.addThreeStreams()
	var html bytes.Buffer
	path := filepath.Join(t.TempDir(), "report.html")
	testenv.RequireNoError(t, webui.WriteReport(t.Context(), &html, r.buildReport(), testRules, r.server))
	testenv.RequireNoError(t, os.WriteFile(path, html.Bytes(), 0o600))
	p := openTab(browser, t, "file://"+path)
	p.waitForText(".finding", markup)
	p.setFragment("#/exchanges")
	checkAllViews(p)
	if n := evaluateScript[int](p, `performance.getEntriesByType("resource").length`); n != 0 {
		t.Errorf("the report made %d requests", n)
	}
}

// checkAllViews checks every view of the data from addThreeStreams.
func checkAllViews(p tab) {
	p.waitForRows("whole", "blocks", "flowing")
	// outline evaluates to the curve's height at 29%, 49% and 69% of its width, in tenths of its final height.
	const outline = `(() => {
		const canvas = document.querySelector("canvas"), over = document.querySelector(".u-over");
		const accent = document.documentElement.dataset.theme === "dark" ? 0xff : 0xdd, curveBottom = over.offsetTop + over.offsetHeight - 84;
		const getHeight = (fraction) => {
			const column = canvas.getContext("2d").getImageData(over.offsetLeft + over.offsetWidth * fraction, 0, 1, curveBottom + 2).data;
			for (let y = curveBottom + 1; y > 0; y--) if (column[4 * y + 3] > 200 && Math.abs(column[4 * y + 2] - accent) < 3) return curveBottom - y;
		};
		return [0.29, 0.49, 0.69].map((fraction) => Math.abs(Math.round(10 * getHeight(fraction) * 1.12 / (curveBottom - over.offsetTop))));
	})()`
	for _, c := range []struct{ id, statistics, outline string }{
		{"flowing", "first event 30 ms", "3,5,7"},
		{"blocks", "p50 600 ms p95 600 ms p99 600 ms longest 600 ms BURST SIZE events, p50 20", "2,4,6"},
		{"whole", "events 100 bursts 1 bytes 10 kB", "0,0,0"},
	} {
		p.setFragment("#/exchanges/" + c.id)
		p.waitForText(".statistics", c.statistics)
		p.waitForValue(outline, c.outline)
	}

	p.clickElement("[name=failed]")
	p.waitForRows("blocks")
	p.waitForText(".row", markup)
	p.setFragment("#/exchanges?response_id=resp_whole")
	p.waitForRows("whole")
	p.setFragment("#/exchanges?since=2999-01-01T00:00:00Z")
	p.waitForText(".list", "Nothing matches")

	p.setFragment("#/coverage")
	p.waitForText(".summary", fmt.Sprintf("1 Failed 0 Undecided 1 Passed %d Never exercised", len(rules.Catalog)-2))
	p.clickElement("a.failures")
	p.waitForText(".finding", markup)
	p.waitForText(".fix code", "proxy_buffering off;")
	p.waitForText(".heading", markup)
	if evaluateScript[bool](p, `document.getElementById("injected") !== null`) {
		p.Error("wire text was parsed as HTML")
	}
}

func testGrowingStream(browser context.Context, t *testing.T) {
	r := startServer(t, admin.Options{Live: true})
	x := newStream("growing", 1, 2, 10*time.Millisecond)
	opened := *x
	opened.Ending = ""
	r.OnStreamOpen(&opened)
	p := openTab(browser, t, r.server.GetURL())
	p.waitForText(".heading", "open")
	p.waitForText(".statistics", "events 2 bursts 1")

	x.Timeline.Add(timeline.Entry{Kind: timeline.Blocked, Offset: 10 * time.Millisecond, Size: 1_900_000})
	addBurst(x, 2010*time.Millisecond, 3)
	p.waitForText(".statistics", "events 5 bursts 2 bytes 500 B blocked on client 1.9 s")
	p.waitForText(".statistics", "longest 100 ms")
	p.waitForValue(`performance.getEntriesByType("resource").map((r) => r.name)`, "growing?from=3")

	cancel := newFinding(x, "The cancel stopped nothing.")
	cancel.Evidence.Exchange = "the-cancel"
	r.OnFinding(cancel)
	x.Duration, x.Ending = 3*time.Second, traffic.Reset
	r.OnExchangeEnd(x)
	p.waitForText(".heading", "reset")
	p.waitForText(".row", "reset")
	p.waitForText(".cards", cancel.Summary)
	p.clickElement(".finding h3 a")
	p.waitForText(".evidence .statistics", "events 5")
}

func testKeyboard(browser context.Context, t *testing.T) {
	r := startServer(t, admin.Options{})
	r.addThreeStreams()
	p := openTab(browser, t, r.server.GetURL()+"/#/exchanges/whole")
	p.waitForRows("whole", "blocks", "flowing")
	p.pressKeys(".row", kb.ArrowDown)
	p.waitForText(".statistics", "bursts 5")
	p.waitForValue("document.activeElement.hash", "blocks")

	p.pressKeys(".plot", kb.ArrowRight+kb.ArrowRight+"+")
	p.waitForText(".readout", "Burst 2 of 5 at 1.200 s: 20 events in 2,000 B, after waiting 600 ms")
	p.waitForText(".range", "0.60 s to 2.13 s")
	p.pressKeys(".plot", "0")
	p.waitForValue(`document.querySelector(".range").textContent === ""`, "true")

	theme := "document.documentElement.dataset.theme"
	before := evaluateScript[string](p, theme)
	p.pressKeys(".top button", kb.Enter)
	p.waitForValue(theme, map[string]string{"light": "dark", "dark": "light"}[before])

	p.runActions(chromedp.EmulateViewport(380, 800))
	p.waitForValue(`[".detail", "html"].map((s) => document.querySelector(s).scrollWidth <= 380)`, "true,true")
}

func testToken(browser context.Context, t *testing.T) {
	const token = "open-sesame"
	r := startServer(t, admin.Options{Token: token})
	p := openTab(browser, t, r.server.GetURL()+"/#/exchanges/whole")
	p.pressKeys("[type=password]", "open"+kb.Enter)
	p.waitForText(".login", "That token is wrong")
	p.pressKeys("[type=password]", "-sesame"+kb.Enter)
	p.waitForText(".list", "No traffic")
	r.addThreeStreams()
	p.waitForRows("whole", "blocks", "flowing")
	browserState := evaluateScript[string](p, `JSON.stringify([location.href, document.cookie, localStorage, performance.getEntries()])`)
	if strings.Contains(browserState, token) {
		t.Errorf("the token is in %s", browserState)
	}
}

func testHistory(browser context.Context, t *testing.T) {
	history, x := memory.New(), newStream("a b.jsonl:7", 5, 20, time.Second)
	history.OnFinding(newFinding(x, "From before the restart."))
	history.OnExchangeEnd(x)
	r := startServer(t, admin.Options{History: history})
	p := openTab(browser, t, r.server.GetURL()+"/#/findings/stream-buffered/POST%20%2Fv1%2Fresponses/fixed-blocks")
	p.waitForText(".finding", "From before the restart.")
	p.waitForText(".statistics", "bursts 5")
	p.waitForText(".list", "No findings")
	p.clickElement("[name=history]")
	p.waitForRows("stream-buffered")
	p.setFragment("#/findings/stream-terminal/x/y")
	p.waitForText(".detail", "This finding is not retained")
}

func TestWriteReportPrioritizesEvidenceTimelines(t *testing.T) {
	r := startServer(t, admin.Options{})
	for i := range 5 {
		x := newStream(fmt.Sprint(i), 1, timeline.MaxEntries-1, time.Second)
		if i == 0 {
			x.Timeline = newStream("", 1, 1, 1234567*time.Microsecond).Timeline
			r.OnFinding(newFinding(x, ""))
		}
		r.OnExchangeEnd(x)
	}
	var html strings.Builder
	testenv.RequireNoError(t, webui.WriteReport(t.Context(), &html, r.buildReport(), testRules, r.server))
	if n := strings.Count(html.String(), `"offsets_us":`); n != 4 || !strings.Contains(html.String(), "[1234567,1234567]") {
		t.Errorf("the report has %d timelines, expected the evidence and three others", n)
	}
}

// BenchmarkRedraw zooms a chart of 100,000 events in and out, and reports the time from key press to redraw.
func BenchmarkRedraw(b *testing.B) {
	r := startServer(b, admin.Options{})
	r.OnExchangeEnd(newStream("long", 100_000, 1, 2*time.Millisecond))
	p := openTab(newBrowser(b), b, r.server.GetURL())
	p.waitForText(".statistics", "events 100,000")
	loaded := evaluateScript[float64](p, "performance.now()")
	var frames []float64
	for b.Loop() {
		frames = append(frames, evaluateScript[[]float64](p, `(async () => {
			const times = [], plot = document.querySelector(".plot");
			for (const key of "++++++++--------") {
				await new Promise(requestAnimationFrame);
				const start = performance.now();
				plot.dispatchEvent(new KeyboardEvent("keydown", { key }));
				await null;
				plot.querySelector("canvas").getContext("2d").getImageData(0, 0, 1, 1);
				times.push(performance.now() - start);
			}
			return times;
		})()`)...)
	}
	slices.Sort(frames)
	b.ReportMetric(loaded, "ms-to-load")
	b.ReportMetric(frames[len(frames)/2], "ms/frame-p50")
	b.ReportMetric(frames[len(frames)*95/100], "ms/frame-p95")
}
