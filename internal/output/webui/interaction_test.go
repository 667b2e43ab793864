package webui_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/output/admin"
	"github.com/uhp-probe/uhp-probe/internal/store/memory"
	"github.com/uhp-probe/uhp-probe/rules"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// startEngine returns a live server and the engine that feeds it.
func startEngine(t *testing.T) (*testServer, *engine.Engine) {
	sinks := new(finding.Sinks)
	e := rules.NewEngine(engine.Config{}, sinks)
	r := startServer(t, admin.Options{Live: true, ListPendingExchanges: e.ListPendingExchanges})
	*sinks = r.Sinks
	return r, e
}

func requestStream(e *engine.Engine, id string) traffic.Tap {
	tap := e.Observe(&traffic.Request{ID: id, Start: time.Now(), Method: http.MethodPost, Host: "uhp.test", Target: "/v1/responses"})
	tap.OnRequestChunk(traffic.Chunk{At: time.Now(), Data: []byte(`{"input": "Hello.", "stream": true}`)})
	tap.OnRequestEnd()
	return tap
}

// sendFirstEvent starts a stream whose header fails stream-content-type.
func sendFirstEvent(tap traffic.Tap) {
	tap.OnResponseHeader(&traffic.ResponseHeader{At: time.Now(), Status: http.StatusOK, Header: http.Header{"Content-Type": {"text/plain"}}})
	tap.OnResponseChunk(traffic.Chunk{At: time.Now(), Data: []byte(`data: {"type": "response.created", "response": {"id": "resp_late", "status": "in_progress"}}` + "\n\n")})
}

func (r *testServer) addOpenStream(id string) *finding.Exchange {
	x := newStream(id, 1, 2, 10*time.Millisecond)
	x.Ending = ""
	r.OnStreamOpen(x)
	return x
}

func testPendingExchange(browser context.Context, t *testing.T) {
	r, e := startEngine(t)
	ended := newStream("ended", 1, 1, time.Millisecond)
	ended.Start = ended.Start.Add(-time.Second)
	r.OnExchangeEnd(ended)
	first := requestStream(e, "first")
	p := openTab(browser, t, r.server.GetURL())
	p.waitForText(".row", "POST /v1/responses waiting for headers")
	p.waitForText(".run", "1 waiting for headers Passed so far")
	requestStream(e, "second")
	p.waitForRows("second", "first", "ended")
	p.clickElement(`.row[href$="first"]`)
	p.waitForText(".detail", "The response headers have not arrived yet.")

	sendFirstEvent(first)
	p.waitForText(".statistics", "events 1")
	p.waitForText(".row[aria-current]", "200 POST /v1/responses open")
	p.waitForRows("second", "first", "ended")
}

func testClickDuringRefresh(browser context.Context, t *testing.T) {
	r := startServer(t, admin.Options{Live: true})
	r.addOpenStream("target")
	r.addOpenStream("selected")
	p := openTab(browser, t, r.server.GetURL()+"/#/exchanges/selected")
	p.waitForRows("selected", "target")
	const row = `document.querySelectorAll(".row")[1]`
	evaluateScript[string](p, "(window.target = "+row+", window.initialText = target.innerText)")
	p.waitForValue(row+".innerText !== initialText", "true")
	testenv.AssertEqual(t, true, evaluateScript[bool](p, row+" === target"))

	// A new row arrives between the press and the release.
	y := evaluateScript[float64](p, "target.getBoundingClientRect().y + 15")
	p.runActions(chromedp.MouseEvent("mousePressed", 100, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	r.addOpenStream("new")
	p.waitForStatusInterval()
	p.runActions(chromedp.MouseEvent("mouseReleased", 100, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	p.waitForText(".heading", "exchange target")
	p.waitForRows("new", "selected", "target")
}

func testSelectionInURL(browser context.Context, t *testing.T) {
	r := startServer(t, admin.Options{Live: true})
	r.addThreeStreams()
	p := openTab(browser, t, r.server.GetURL())
	p.waitForValue("location.hash", "#/exchanges/blocks")
	p.clickElement(`.row[href$="whole"]`)
	p.clickElement("[name=failed]")
	p.waitForRows("blocks")
	p.waitForValue("location.hash", "#/exchanges/whole?failed=true")
	p.waitForText(".heading", "exchange whole")

	p.setFragment("#/findings")
	p.waitForValue("location.hash", "fixed-blocks?in=blocks")
	newer := newFinding(newStream("flowing", 1, 1, time.Second), "A newer finding.")
	newer.Rule = "stream-aaa"
	r.OnFinding(newer)
	p.waitForText(".list", "stream-aaa")
	p.setField("rule", "stream-aaa")
	p.waitForRows("stream-aaa")
	p.waitForValue("location.hash", "fixed-blocks?rule=stream-aaa&in=blocks")
	p.waitForText(".finding", markup)
}

func testLinksAfterRestart(browser context.Context, t *testing.T) {
	history := memory.New()
	for _, id := range []string{"earlier", "later"} {
		x := newStream(id, 5, 20, time.Second)
		history.OnFinding(newFinding(x, "In "+id+"."))
		history.OnExchangeEnd(x)
	}
	r := startServer(t, admin.Options{Live: true, History: history})
	const link = "#/findings/stream-buffered/POST%20%2Fv1%2Fresponses/fixed-blocks?in="
	p := openTab(browser, t, r.server.GetURL()+"/"+link+"earlier")
	p.waitForText(".heading", "exchange earlier")
	p.waitForText(".list", "No findings in this run")
	p.setFragment(link + "evicted")
	p.waitForText(".detail", "This exchange is not retained evicted was")
	testenv.AssertEqual(t, 0, evaluateScript[int](p, `document.querySelectorAll(".finding, .heading").length`))

	p.setFragment("#/exchanges")
	p.waitForText(".list", "No traffic")
	p.setField("response_id", "resp_earlier")
	p.waitForRows("earlier")
}

func testHeaderFindingsByResponseID(browser context.Context, t *testing.T) {
	r, e := startEngine(t)
	sendFirstEvent(requestStream(e, "stream"))
	p := openTab(browser, t, r.server.GetURL()+"/#/findings?response_id=resp_late")
	p.waitForText(".list", "stream-content-type")
}

func testFilters(browser context.Context, t *testing.T) {
	r := startServer(t, admin.Options{})
	minute := time.Date(2027, 1, 2, 22, 20, 0, 0, time.Local)
	for id, offset := range map[string]time.Duration{"before": -1, "first": 0, "final": time.Minute - 1, "after": time.Minute} {
		x := newStream(id, 1, 1, time.Second)
		if x.Start = minute.Add(offset); id == "after" {
			x.Route = "GET /v1/harnesses/{id}/events"
		}
		r.OnExchangeEnd(x)
	}
	p := openTab(browser, t, r.server.GetURL())
	p.waitForValue(`[...document.querySelectorAll("#routes option")].map((option) => option.value)`, "POST /v1/files")
	p.setField("route", "GET /v1/harnesses/{id}/even")
	p.pressKeys("[name=route]", "ts")
	p.waitForRows("after")
	p.setField("route", "")
	p.setField("response_id", "resp_fi")
	p.waitForRows("final", "first")
	p.setField("response_id", "bef")
	p.waitForRows("before")
	p.setField("response_id", "")
	p.setField("since", "2027-01-02T22:20")
	p.setField("until", "2027-01-02T22:20")
	p.waitForRows("final", "first")
}

func testCoverage(browser context.Context, t *testing.T) {
	p := openTab(browser, t, startServer(t, admin.Options{}).server.GetURL()+"/#/coverage")
	p.waitForText(".coverage", "stream-sequence")
	p.pressKeys("[name=search]", "DETECT dead")
	p.waitForValue(`JSON.stringify([...document.querySelectorAll(".id")].map((id) => id.innerText))`, `["stream-terminal"]`)
	p.clickElement(".rule")
	p.waitForText(".coverage .details", "meaning A client cannot detect a dead task. spec streaming §3 (MUST)")
	p.waitForText(".coverage .details", "exercise Send a stream. example uhp-probe lab --fault no-terminal")
	p.waitForValue("location.hash", "#/coverage/stream-terminal?search=DETECT+dead")
}

func testSuppression(browser context.Context, t *testing.T) {
	r := startServer(t, admin.Options{})
	r.addThreeStreams()
	x := newStream("known", 1, 1, time.Second)
	f := newFinding(x, "Known.")
	f.Rule, f.SuppressionReason = "stream-terminal", "A fix is planned."
	r.OnFinding(f)
	r.OnExchangeEnd(x)
	p := openTab(browser, t, r.server.GetURL()+"/#/findings?state=active")
	p.waitForRows("stream-buffered")
	p.setField("state", "suppressed")
	p.waitForRows("stream-terminal")
	p.waitForText(".row", "suppressed")
	p.clickElement(".tabs [data-key=exchanges]")
	p.waitForRows("known")
	p.waitForText(".row", "suppressed")
	p.clickElement(".tabs [data-key=coverage]")
	p.waitForText("li[data-key=stream-terminal]", "suppressed")
}

func testPause(browser context.Context, t *testing.T) {
	r := startServer(t, admin.Options{Live: true})
	x := r.addOpenStream("growing")
	p := openTab(browser, t, r.server.GetURL()+"/#/exchanges/growing?streams=true")
	p.waitForText(".statistics", "events 2")
	const pauseButton, text = ".actions button:last-child", `document.querySelector(".split").innerText`
	p.clickElement(pauseButton)
	p.waitForText(pauseButton, "Resume")
	pausedText := evaluateScript[string](p, text)
	addBurst(x, 20*time.Millisecond, 3)
	p.waitForStatusInterval()
	testenv.AssertEqual(t, pausedText, evaluateScript[string](p, text))
	p.clickElement(pauseButton)
	p.waitForText(".statistics", "events 5")

	p.clickElement(".tabs [data-key=findings]")
	p.waitForText(".list", "No findings")
	p.setField("route", route)
	p.waitForText(".list", "Nothing matches")
	p.clickElement(".tabs [data-key=exchanges]")
	p.waitForValue(`[document.querySelector("[name=streams]")?.checked, document.querySelector("[name=route]").value]`, "true,"+route)
}
