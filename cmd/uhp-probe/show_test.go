package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func runShow(t *testing.T, args ...string) string {
	t.Helper()
	return newProcess(t, append([]string{"show"}, args...)...).runWithStatus(0).stdout.String()
}

func replayWithReport(t *testing.T, path string) *process {
	t.Helper()
	p := newProcess(t, "replay", "--fail-on", "never", path)
	p.cmd.Args = append(p.cmd.Args, "--report", p.getPath("report.json"))
	return p.runWithStatus(0)
}

func TestShowAcceptsTheIDsOfLiveAndReplayedFindings(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "traffic.jsonl")
	live := newProxy(t, "--upstream", startLeakServer(t), "--fail-on", "never", "--record", path)
	sendLeakExchanges(t, live.startAndWait().url)
	hasMark := false
	for _, f := range live.searchFindings("").Findings {
		testenv.WaitUntil(t, "the web UI has the contents", func() bool {
			contents := live.fetchFromAdmin("/api/exchanges/" + f.Evidence.Exchange + "/contents")
			assertNoCredential(t, "the contents", contents)
			hasMark = hasMark || strings.Contains(contents, `"rule":"`+f.Rule)
			return strings.Contains(contents, `"head"`)
		})
	}
	testenv.AssertEqual(t, true, hasMark)
	live.stopWithStatus(0)
	replay := replayWithReport(t, path)

	list := runShow(t, path)
	for _, p := range []*process{live, replay} {
		evidence := p.readReport().Findings[0].Evidence[0]
		testenv.AssertContains(t, list, evidence.Exchange+" ")
		shown := runShow(t, path, evidence.Exchange)
		heading, _, _ := strings.Cut(shown, "\n")
		testenv.AssertContains(t, heading, evidence.Exchange+" ")
		assertNoCredential(t, "show", shown)
	}
	newProcess(t, "show", path, "other.jsonl:1").runWithStatus(2).assertStderrContains(`no such exchange: "other.jsonl:1"`)

	exported := runShow(t, path, "--har")
	assertNoCredential(t, "show --har", exported)
	testenv.AssertEqual(t, strings.Count(list, "\n")-1, strings.Count(exported, `"startedDateTime"`))
}

const harWithCredentials = `{"log":{"entries":[
{"startedDateTime":"2027-01-02T15:04:05Z","time":9,"timings":{"wait":4,"receive":5},
 "request":{"method":"GET","url":"http://h.test/v1/harnesses?key=Qu3ryCredential0123","headers":[{"name":"Authorization","value":"Bearer Fir5tCredential0123"}]},
 "response":{"status":404,"headers":[{"name":"UHP-Version","value":"2026-08-11"},{"name":"Content-Type","value":"application/json"},{"name":"Set-Cookie","value":"s=C00kieCredential0123"}],
  "content":{"text":"{\"detail\":\"Not Found\"}"}}},
{"startedDateTime":"2027-01-02T15:04:06Z","time":9,"timings":{"wait":4,"receive":5},
 "request":{"method":"POST","url":"http://h.test/v1/responses","headers":[],"postData":{"text":"{\"stream\":true,\"input\":\"the prompt\",\"api_key\":\"B0dyCredential0123\"}"}},
 "response":{"status":200,"headers":[{"name":"UHP-Version","value":"2026-08-11"},{"name":"Content-Type","value":"text/event-stream"},{"name":"Server","value":"\u001b]0;title\u0007"}],
  "content":{"text":": ping\n\ndata: {\"type\":\"x\",\"echo\":\"Fir5tCredential0123\"}\n\ndata: \u001b[2J\u009b\u202e\n\n"}}}]}}`

func TestShowHidesCredentialsAndControlCharactersOfHAR(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "app.har")
	testenv.WriteFile(t, path, harWithCredentials)
	exported := runShow(t, path, "--har")
	shown := runShow(t, path) + runShow(t, path, "app.har#1") + runShow(t, path, "2")
	testenv.AssertContains(t, shown, "Authorization: Bearer *******************\n", `"detail": "Not Found"`, "the prompt", ": ping", `#2  data: \x1b[2J`)
	testenv.AssertNotContains(t, shown+exported, "Credential0123", "\x1b", "\a", "\u009b", "\u202e")

	exportedPath := filepath.Join(t.TempDir(), "exported.har")
	testenv.WriteFile(t, exportedPath, exported)
	original := replayWithReport(t, path)
	original.assertStderrContains(`{"detail": string}`, "Content-Type: application/json", "#2 9 bytes, not JSON")
	testenv.AssertEqual(t, original.listFindingKeys(), replayWithReport(t, exportedPath).listFindingKeys())
}
