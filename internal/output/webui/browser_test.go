package webui_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

// tab controls one tab of a headless browser.
type tab struct {
	testing.TB
	ctx context.Context
}

func newBrowser(tb testing.TB) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.FindProgram(tb, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		// Without these flags, each navigation starts a renderer process.
		chromedp.Flag("disable-back-forward-cache", true), chromedp.Flag("disable-site-isolation-trials", true),
		chromedp.Flag("disable-features", "ProactivelySwapBrowsingInstance,RenderDocument,SpareRendererForSitePerProcess,Translate"),
		chromedp.Flag("renderer-process-limit", "1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	tb.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	tb.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	tb.Cleanup(cancel)
	tab{tb, ctx}.runActions()
	return ctx
}

// openTab opens url in the browser's only tab, because a new tab costs a process. The test fails on an uncaught
// exception or a CSP violation.
func openTab(browser context.Context, tb testing.TB, url string) tab {
	ctx, cancel := context.WithCancel(browser)
	t := tab{tb, ctx}
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range messages {
			// Ignore network errors: the browser logs each 401 and 404, which the web UI handles.
			if err == nil && (message.Type == "error" || message.Type == chromedp.ConsoleException) && message.Source != "network" {
				tb.Errorf("the browser logged %s", message.Text)
			}
		}
	}()
	tb.Cleanup(func() {
		defer func() { cancel(); <-done }()
		t.runActions(chromedp.Navigate("about:blank"))
	})
	t.runActions(chromedp.EmulateViewport(1360, 900), chromedp.Navigate(url))
	return t
}

func (t tab) runActions(steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	testenv.RequireNoError(t, chromedp.Do(t.ctx, steps...))
}

func evaluateScript[T any](t tab, expression string) T {
	t.Helper()
	value, err := chromedp.Run(t.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// waitForValue polls until the value of a JavaScript expression contains expected.
func (t tab) waitForValue(expression, expected string) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		actual := evaluateScript[string](t, "String("+expression+")")
		if strings.Contains(actual, expected) {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s is %q, expected it to contain %q", expression, actual, expected)
		}
	}
}

// waitForText polls until an element's text, with white space collapsed, contains expected.
func (t tab) waitForText(selector, expected string) {
	t.Helper()
	t.waitForValue(fmt.Sprintf(`document.querySelector(%q)?.innerText.replace(/\s+/g, " ")`, selector), expected)
}

func (t tab) waitForRows(ids ...string) {
	t.Helper()
	t.waitForValue(`JSON.stringify([...document.querySelectorAll(".row")].map((a) => a.hash.split(/[/?]/)[2]).join(" "))`, `"`+strings.Join(ids, " ")+`"`)
}

func (t tab) setFragment(fragment string) {
	t.Helper()
	evaluateScript[string](t, fmt.Sprintf("location.hash = %q", fragment))
}

func (t tab) clickElement(selector string) {
	t.Helper()
	t.runActions(chromedp.Click(chromedp.CSS(selector)))
}

func (t tab) pressKeys(selector, keys string) {
	t.Helper()
	t.runActions(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent(keys))
}

// setField sets the value of a form field as a user's input does.
func (t tab) setField(name, value string) {
	t.Helper()
	evaluateScript[bool](t, fmt.Sprintf(`(() => {
		const field = document.querySelector("[name=%s]");
		field.value = %q;
		return field.dispatchEvent(new Event("input", { bubbles: true }));
	})()`, name, value))
}

// waitForStatusInterval waits for two status responses. The feed and the timeline refresh between them.
func (t tab) waitForStatusInterval() {
	t.Helper()
	evaluateScript[bool](t, `(performance.clearResourceTimings(), true)`)
	t.waitForValue(`performance.getEntriesByType("resource").filter((r) => r.name.includes("api/status")).length >= 2`, "true")
}
