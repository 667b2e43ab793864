package main

import (
	"encoding/json/v2"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

// runDiagnose runs diagnose with the mock server's key, expects a status and a held_between, and returns the rest of its JSON.
func runDiagnose(t *testing.T, status int, between any, args ...string) (*process, map[string]any) {
	t.Helper()
	p := newProcess(t, "diagnose")
	p.cmd.Args = append(append(p.cmd.Args, "--json", p.getPath("diagnosis.json")), args...)
	p.cmd.Env = append(p.cmd.Env, "UHP_API_KEY="+mockserver.DefaultToken)
	p.runWithStatus(status)
	var result map[string]any
	data, err := os.ReadFile(p.getPath("diagnosis.json"))
	if err == nil {
		err = json.Unmarshal(data, &result)
	}
	if err != nil {
		t.Fatal(err)
	}
	if actual, present := result["held_between"]; !present || !cmp.Equal(actual, between) {
		t.Errorf("held_between = %v, expected %v:\n%s", actual, between, &p.stdout)
	}
	if all := string(data) + p.stdout.String() + p.stderr.String(); strings.Contains(all, "hunter2") || strings.Contains(all, mockserver.DefaultToken) {
		t.Errorf("a secret was shown:\n%s", all)
	}
	return p, result
}

func TestDiagnoseLiveAndFromRecordings(t *testing.T) {
	t.Parallel()
	recorder := func(upstream string) (*process, string) {
		p := newProxy(t, "--upstream", upstream, "--fail-on", "never")
		p.cmd.Args = append(p.cmd.Args, "--record", p.getPath("traffic.jsonl"))
		return p.startAndWait(), p.getPath("traffic.jsonl")
	}
	origin := startMockServer(t)
	inner, innerFile := recorder(origin)
	outer, outerFile := recorder(testenv.StartNginx(t, inner.url, ""))

	p, live := runDiagnose(t, 1, []any{outer.url + "/", origin}, strings.Replace(outer.url, "//", "//me:hunter2@", 1)+"/?key=hunter2", origin)
	p.assertStderrContains("4 paid tasks")
	outer.stopWithStatus(0)
	inner.stopWithStatus(0)
	_, recorded := runDiagnose(t, 1, []any{outerFile, innerFile}, "--compare", innerFile, outerFile)
	for _, result := range []map[string]any{live, recorded} {
		if fix, _ := result["fix"].(string); result["cause"] != "fixed-blocks" || !strings.Contains(fix, "proxy_buffering off;") {
			t.Errorf("expected nginx's blocks and their fix, actual %v", result)
		}
	}
}

func TestDiagnoseOneAddress(t *testing.T) {
	t.Parallel()
	holding := startMockServer(t, "stream-buffered")
	runDiagnose(t, 1, []any{holding, nil}, holding, "--prompt", "Hello.")
	runDiagnose(t, 0, nil, startMockServer(t), "--prompt", "Hello.")
	runDiagnose(t, 2, nil, holding, "--api-key", "hunter2")
}

func TestDiagnoseRejectsBadInputBeforeStartingTasks(t *testing.T) {
	t.Parallel()
	url := startMockServer(t)
	for message, args := range map[string][]string{
		"outermost first":   {"--compare", "one.jsonl"},
		"use --compare":     {"a.jsonl", "b.jsonl"},
		"it is a directory": {url, "--json", t.TempDir()},
		"name a file":       {url, "--json", "-"},
		"above zero":        {url, "--timeout", "0s"},
	} {
		newProcess(t, append([]string{"diagnose"}, args...)...).runWithStatus(2).assertStderrContains(message)
	}
}

func TestDiagnoseHasOneNoteForSessionsThatCannotBeDeleted(t *testing.T) {
	t.Parallel()
	origin := newMockServer(t, mockserver.Options{})
	handler := origin.Config.Handler
	origin.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete && !strings.Contains(r.URL.Path, "/responses/") {
			http.NotFound(w, r)
			return
		}
		handler.ServeHTTP(w, r)
	})
	origin.Start()
	p := newProcess(t, "diagnose", "--api-key", mockserver.DefaultToken, "--prompt", "sleep 0.01 seconds", origin.URL).runWithStatus(0)
	if !strings.Contains(p.stdout.String(), `2 sessions could not be deleted: "hsess_`) {
		t.Error(&p.stdout)
	}
}
