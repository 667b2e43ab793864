package main

import (
	"encoding/json/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
	"github.com/uhp-probe/uhp-probe/internal/output/admin/api"
	"github.com/uhp-probe/uhp-probe/internal/store/sqlite"
)

// fetchFromAdmin returns the body of GET path on the admin listener.
func (p *process) fetchFromAdmin(path string) string {
	p.t.Helper()
	return fetchBody(p.t, "GET", p.getWebUIURL()+path, "")
}

func (p *process) searchFindings(query string) (result api.Findings) {
	p.t.Helper()
	if err := json.Unmarshal([]byte(p.fetchFromAdmin("/api/findings?"+query)), &result); err != nil {
		p.t.Fatal(err)
	}
	return result
}

func TestHistoryKeepsOpenStreamFindingAfterKill(t *testing.T) {
	t.Parallel()
	state, upstream := t.TempDir(), startMockServer(t, "stream-keepalive")
	killed := newProxy(t, "--upstream", upstream, "--state-dir", state, "--max-silence", "500ms").startAndWait()
	sendRequest(t, "POST", killed.url+"/v1/responses?key=hunter2hunter2", streamedTask)
	killed.waitForOutput(&killed.stderr, "stream-keepalive")
	id := killed.searchFindings("rule=stream-keepalive").Findings[0].Evidence.ResponseID
	if open := killed.fetchFromAdmin("/api/exchanges?response_id=" + id); !strings.Contains(open, `"response_id":"`+id) {
		t.Errorf("the open stream is not found by its response id: %s", open)
	}
	// Another process sees only what has been written to the database.
	reader := newProxy(t, "--upstream", upstream, "--state-dir", state).startAndWait()
	testenv.WaitUntil(t, "the finding and its count are stored", func() bool {
		return len(reader.searchFindings("rule=stream-keepalive").Findings) == 1 &&
			strings.Contains(reader.fetchFromAdmin("/api/counters"), `{"id":"stream-keepalive","passed":0,"failed":1,`)
	})
	reader.stopWithStatus(0)
	killed.sendSignal(os.Kill)

	next := newProxy(t, "--upstream", upstream, "--state-dir", state).startAndWait()
	found := next.searchFindings("rule=stream-keepalive").Findings
	if len(found) != 1 {
		t.Fatalf("found %v", found)
	}
	if x := next.fetchFromAdmin("/api/exchanges/" + found[0].Evidence.Exchange); !regexp.MustCompile(`"offsets_us":\[\d`).MatchString(x) {
		t.Errorf("no timeline in %s", x)
	}
	if counters := next.fetchFromAdmin("/api/counters"); !strings.Contains(counters, `{"id":"stream-keepalive","passed":0,"failed":1,`) {
		t.Errorf("the counters lack the earlier run: %s", counters)
	}
	// The earlier run's finding is not this run's.
	next.stopWithStatus(0).assertFindings()

	stored, err := os.ReadFile(state + "/" + sqlite.FileName)
	for _, private := range []string{mockserver.DefaultToken, "hunter2", "Hello."} {
		if err != nil || strings.Contains(string(stored), private) {
			t.Errorf("the history has %q (%v)", private, err)
		}
	}
}

func TestHistoryIsSharedByConcurrentProcesses(t *testing.T) {
	t.Parallel()
	const jobs = 4
	state, upstream := t.TempDir()+"/state", startMockServer(t, "error-envelope")
	var all []*process
	for range jobs {
		p := newProxy(t, "--upstream", upstream, "--state-dir", state)
		if err := p.cmd.Start(); err != nil {
			t.Fatal(err)
		}
		all = append(all, p)
	}
	for _, p := range all {
		p.waitForOutput(&p.stdout, "\n")
		fetchBody(t, "GET", strings.TrimSpace(strings.TrimPrefix(p.stdout.String(), "uhp-probe-url="))+"/v1/responses/resp_unknown", "")
	}
	for _, p := range all {
		if r := p.stopWithStatus(1).readReport(); r.Findings[0].Count != 1 || strings.Contains(p.stderr.String(), sqlite.FileName) {
			t.Errorf("%+v\n%s", r.Findings, &p.stderr)
		}
	}
	p := newProxy(t, "--upstream", upstream, "--state-dir", state).startAndWait()
	if found := p.searchFindings("rule=error-envelope").Findings; len(found) != jobs {
		t.Errorf("%d findings of %d jobs", len(found), jobs)
	}
}

func TestHistoryRejectsDamagedDatabase(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	path := testenv.WriteFile(t, state+"/"+sqlite.FileName, "not a database")
	newProxy(t, "--upstream", startMockServer(t), "--state-dir", state).runWithStatus(2).assertStderrContains(path, "damaged", "move it away")
}

func TestHistoryFailureDoesNotStopProxy(t *testing.T) {
	t.Parallel()
	state := testenv.WriteFile(t, t.TempDir()+"/file", "") + "/state"
	p := newProxy(t, "--upstream", startMockServer(t), "--state-dir", state).startAndWait()
	if response := fetchBody(t, "POST", p.url+"/v1/responses", streamedTask); !strings.Contains(response, "response.completed") {
		t.Errorf("response = %s", response)
	}
	p.stopWithStatus(0).assertStderrContains("history-write-failed")
	if n := strings.Count(p.stderr.String(), "no history is stored"); n != 1 {
		t.Errorf("%d warnings in:\n%s", n, &p.stderr)
	}
}
