package main

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

var webUILinePattern = regexp.MustCompile(`web UI[^\n]* (http://127\.0\.0\.1:\d+)\S*\s`)

// startProcess starts a process that prints no readiness line.
func (p *process) startProcess() *process {
	p.t.Helper()
	if err := p.cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() { _ = p.cmd.Wait() })
	return p
}

// getWebUIURL waits until the process logs the URL of its web UI.
func (p *process) getWebUIURL() string {
	p.t.Helper()
	waitUntil(p.t, func() bool { return webUILinePattern.MatchString(p.stderr.String()) }, "no web UI URL in:\n%s", &p.stderr)
	return webUILinePattern.FindStringSubmatch(p.stderr.String())[1]
}

func TestRunSendsFindingToEveryOutput(t *testing.T) {
	t.Parallel()
	p := newProxy(t, "--upstream", startMockServer(t, "stream-sequence"))
	p.cmd.Args = append(p.cmd.Args, "--report", p.getPath("report.html"), "--record", p.getPath("traffic.jsonl"), "--record-redact")
	webUIURL := p.startAndWait().getWebUIURL()
	tail := newProcess(t, "tail", "--json", webUIURL).startProcess()
	tail.waitForOutput(&tail.stderr, "following")

	fetchBody(t, http.MethodPost, p.url+"/v1/responses", streamedTask)
	tail.waitForOutput(&tail.stdout, `"rule":"stream-sequence"`)
	testenv.AssertContains(t, fetchBody(t, http.MethodGet, webUIURL, ""), "<title>", "Content-Security-Policy")
	testenv.AssertContains(t, fetchBody(t, http.MethodGet, webUIURL+"/api/exchanges?failed=true", ""), `"stream":true`, "stream-sequence")
	p.stopWithStatus(1)
	tail.waitForOutput(&tail.stderr, "the proxy has stopped")
	tail.stopWithStatus(0)

	html, err := os.ReadFile(p.getPath("report.html"))
	if err != nil || strings.Contains(string(html), mockserver.DefaultToken) {
		t.Fatalf("the HTML report is missing or holds the token: %v", err)
	}
	testenv.AssertContains(t, string(html), `"rule":"stream-sequence"`, `"offsets_us":[`, "connect-src 'none'")

	replay := newProcess(t, "replay", p.getPath("traffic.jsonl"))
	replay.cmd.Args = append(replay.cmd.Args, "--report", replay.getPath("report.json"))
	live := p.readReport().Findings[0]
	replay.runWithStatus(1).assertFindings(live.Rule + " " + live.Cause)
}

func TestReplayServesHARFileAndListsOmissions(t *testing.T) {
	t.Parallel()
	entry := func(status int) string {
		return fmt.Sprintf(`{"startedDateTime": "2027-01-02T15:04:05Z", "time": 1,
			"request": {"method": "GET", "url": "http://127.0.0.1:9000/v1/harnesses", "headers": [{"name": "Authorization", "value": "Bearer a-token"}]},
			"response": {"status": %d, "content": {"size": 17, "text": "{\"harnesses\": []}"},
				"headers": [{"name": "UHP-Version", "value": "2026-08-11"}, {"name": "Content-Type", "value": "application/json"}]}}`, status)
	}
	har := `{"log": {"version": "1.2", "entries": [` + strings.Repeat(entry(200)+",", 1007) + entry(500) + "]}}\n"
	p := newProcess(t, "replay", "--serve", "--admin", "127.0.0.1:0")
	p.cmd.Args = append(p.cmd.Args, testenv.WriteFile(t, p.getPath("app.har"), "\ufeff"+strings.ReplaceAll(har, "\n", "\r\n")))
	webUIURL := p.startProcess().getWebUIURL()
	testenv.AssertContains(t, fetchBody(t, http.MethodGet, webUIURL+"/api/status", ""), "omits 7 of the exchanges")
	testenv.AssertContains(t, fetchBody(t, http.MethodGet, webUIURL+"/api/findings", ""), "error-envelope", "app.har#1008")
	p.stopWithStatus(1)
}

func TestDemoKeepServesWebUI(t *testing.T) {
	t.Parallel()
	p := newProcess(t, "demo", "--keep", "--admin", "127.0.0.1:0").startProcess()
	p.waitForOutput(&p.stderr, "until you interrupt")
	testenv.AssertContains(t, fetchBody(t, http.MethodGet, p.getWebUIURL()+"/api/findings", ""), "stream-buffered", "cancel-not-terminal", "artifact-traversal", "error-envelope")
	p.stopWithStatus(0)
}
