package main

import (
	"encoding/json/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockclient"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
	"github.com/uhp-probe/uhp-probe/rules"
)

func TestDemoReportsExactlyEachScenarioRule(t *testing.T) {
	t.Parallel()
	expected, actual := map[string][]string{}, map[string][]string{}
	for _, scenario := range mockclient.ListScenarios() {
		if expected[scenario.Title] = nil; scenario.Rule != "" {
			expected[scenario.Title] = []string{scenario.Rule}
		}
	}
	// The findings of a scenario follow the line with its title.
	var title string
	for line := range strings.Lines(newProcess(t, "demo", "--log-format", "json").runWithStatus(0).stderr.String()) {
		var entry struct {
			Message string `json:"msg"`
			Rule    string `json:"rule"`
		}
		testenv.RequireNoError(t, json.Unmarshal([]byte(line), &entry))
		if _, isTitle := expected[entry.Message]; isTitle {
			title, actual[entry.Message] = entry.Message, nil
		} else if entry.Rule != "" {
			actual[title] = append(actual[title], entry.Rule)
		}
	}
	testenv.AssertEqual(t, expected, actual)
}

func TestDemoAndCARejectFlagsThatHaveNoEffect(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{{"demo", "--fail-on=warning"}, {"demo", "--cancel-grace=1h"}, {"demo", "--max-silence=1h"}, {"ca", "--quiet"}, {"ca", "--log-format=json"}} {
		newProcess(t, args...).runWithStatus(2).assertStderrContains("unknown flag")
	}
}

func TestRulesListsAndExplains(t *testing.T) {
	t.Parallel()
	var listed []struct {
		ID string `json:"id"`
	}
	if err := json.Unmarshal([]byte(newProcess(t, "rules", "--json").runWithStatus(0).stdout.String()), &listed); err != nil {
		t.Fatal(err)
	}
	if len(listed) != len(rules.Catalog) || rules.Catalog.FindRule(listed[0].ID) == nil {
		t.Errorf("listed %v", listed)
	}
	if text := newProcess(t, "rules", "cancel-slow").runWithStatus(0).stdout.String(); !strings.Contains(text, "sessions §4") {
		t.Errorf("explained as %s", text)
	}
	newProcess(t, "rules", "stream-bufered").runWithStatus(2).assertStderrContains("stream-buffered")
}

func TestVersionAndCompletion(t *testing.T) {
	t.Parallel()
	for expected, args := range map[string][]string{
		"uhp-probe version 0.": {"--version"},
		"--check     ":         {"run", "--help"},
		"complete ":            {"completion", "bash"},
		"cancel-slow":          {"__complete", "rules", "cancel-s"},
		"stream-buffered-gzip": {"__complete", "lab", "--fault", "stream-b"},
	} {
		if actual := newProcess(t, args...).runWithStatus(0).stdout.String(); !strings.Contains(actual, expected) {
			t.Errorf("%v printed no %q", args, expected)
		}
	}
}

func TestLabExitsOnStdinClose(t *testing.T) {
	t.Parallel()
	p := newProcess(t, "lab", "--listen", "127.0.0.1:0", "--exit-on-stdin-close")
	stdin, err := p.cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	if body := fetchBody(t, "GET", p.startAndWait().url+"/v1/uhp", ""); !strings.Contains(body, "uhp.discovery") {
		t.Errorf("discovery = %s", body)
	}
	stdin.Close()
	p.requireExitStatus(p.cmd.Wait(), 0)
	newProcess(t, "lab", "--fault", "no-such-fault").runWithStatus(2).assertStderrContains("no-such-fault")
}

func TestReplayAppliesBaselineToFixture(t *testing.T) {
	t.Parallel()
	const header = "exchanges:\n  - {request: GET /v1/models, response: {status: 500, json: {detail: oops}}}\n"
	dir := t.TempDir()
	known := testenv.WriteFile(t, filepath.Join(dir, "known.yaml"), header)
	worse := testenv.WriteFile(t, filepath.Join(dir, "worse.yaml"), header+
		"  - {request: GET /v1/harnesses, response: {status: 500, json: {detail: oops}}}\n")
	baseline := filepath.Join(dir, "baseline.json")

	newProcess(t, "replay", known, "--report", baseline).runWithStatus(1).assertStderrContains("error-envelope", "known.yaml:2")
	newProcess(t, "replay", known, "--allow-incomplete", "--baseline", baseline).runWithStatus(0)
	newProcess(t, "replay", known, worse, "--allow-incomplete", "--baseline", baseline).runWithStatus(1)
	newProcess(t, "replay", baseline).runWithStatus(2).assertStderrContains("this is a report", "--record")
	newProcess(t, "replay", filepath.Join(dir, "absent.jsonl")).runWithStatus(2).assertStderrContains("absent.jsonl")
}

func TestReplayDisabledRuleSupersedesNothing(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ off, scenario, stands string }{
		{"cancel-wrong-status", "confirmed-then-failed", "task-terminal-changed status-changed"},
		{"cancel-wrong-status", "failed-then-confirmed", "task-terminal-changed status-changed"},
		{"task-terminal-changed", "failed-then-confirmed", "cancel-wrong-status failed"},
	} {
		p := newProcess(t, "replay", "../../testdata/cancel-wrong-status/"+c.scenario+".yaml")
		settings := testenv.WriteFile(t, p.getPath("config.yaml"), "rules: {"+c.off+": off}")
		p.cmd.Args = append(p.cmd.Args, "--config", settings, "--report", p.getPath("report.json"))
		if said := p.runWithStatus(1).assertFindings(c.stands).stderr.String(); strings.Contains(said, "replaces") || strings.Contains(said, "explained by") {
			t.Errorf("with %s off:\n%s", c.off, said)
		}
	}
}

func TestCommandsRejectOutputThatIsAnInput(t *testing.T) {
	t.Parallel()
	const recording = `{"request":{"method":"GET","target":"/v1/models"},"response":{"status":500,"end":"eof"}}` + "\n"
	dir := t.TempDir()
	input, link := testenv.WriteFile(t, filepath.Join(dir, "incident.json"), recording), filepath.Join(dir, "latest.json")
	if err := os.Symlink(input, link); err != nil {
		t.Fatal(err)
	}
	newProcess(t, "replay", link, "--report", input).runWithStatus(2).assertStderrContains("would overwrite")
	newProcess(t, "diagnose", "--compare", link, input, "--json", input).runWithStatus(2).assertStderrContains("would overwrite")
	if kept, err := os.ReadFile(input); err != nil || string(kept) != recording {
		t.Errorf("the input is now %q (%v)", kept, err)
	}
}

func TestReplayFailsWithoutUHPTraffic(t *testing.T) {
	t.Parallel()
	har := testenv.WriteFile(t, filepath.Join(t.TempDir(), "app.har"), `{"log": {"version": "1.2", "entries": []}}`)
	newProcess(t, "replay", har).runWithStatus(2).assertStderrContains("no UHP traffic")
}

func TestExecStatus(t *testing.T) {
	t.Parallel()
	call := testenv.FindProgram(t, "curl") + ` -sS -H "Authorization: Bearer ` + mockserver.DefaultToken + `" "$UHP_BASE_URL/v1/harnesses"`
	for _, c := range []struct {
		faults          []string
		script, message string
		status          int
	}{
		{nil, call, "GET /v1/harnesses", 0},
		{[]string{"version-header"}, call, "version-header", 1},
		{[]string{"version-header"}, call + "; exit 7", "version-header", 7},
		{nil, "true", "localhost", 2},
	} {
		p := newProcess(t, "exec", "--upstream", startMockServer(t, c.faults...), "--", "sh", "-c", c.script).runWithStatus(c.status).assertStderrContains(c.message)
		if called := strings.Contains(p.stdout.String(), `"harnesses"`); called == (c.script == "true") {
			t.Errorf("%q wrote %q", c.script, &p.stdout)
		}
	}
	newProcess(t, "exec", "--upstream", startMockServer(t), "--", "no-such-command").runWithStatus(2).assertStderrContains("no-such-command")
}
