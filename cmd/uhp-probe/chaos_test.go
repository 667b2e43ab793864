package main

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

// newChaos prepares `chaos` with a report and its own TMPDIR, which must be empty when the test ends.
func newChaos(t *testing.T, args ...string) *process {
	t.Helper()
	p, temporaryDirectory := newProcess(t, "chaos"), t.TempDir()
	p.cmd.Args = slices.Concat(p.cmd.Args, []string{"--report", p.getPath("report.json")}, args)
	p.cmd.Env = append(p.cmd.Env, "TMPDIR="+temporaryDirectory)
	t.Cleanup(func() {
		if entries, _ := os.ReadDir(temporaryDirectory); len(entries) > 0 {
			t.Errorf("chaos left temporary files: %v", entries)
		}
	})
	return p
}

func (p *process) listScenarioOutcomes() (outcomes []string) {
	for _, s := range p.readReport().Scenarios {
		outcomes = append(outcomes, s.Name+" "+string(s.Outcome)+" "+s.Cause)
	}
	return outcomes
}

func TestChaosPassesACorrectClientWithOneTask(t *testing.T) {
	t.Parallel()
	var requestCount atomic.Int32
	handler := newMockServer(t, mockserver.Options{}).Config.Handler
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requestCount.Add(1)
		handler.ServeHTTP(w, r)
	}))
	defer server.Close()

	p := newChaos(t, "--upstream", server.URL, "--", os.Args[0], asChaosClient, "correct").runWithStatus(0)
	r := p.readReport()
	if len(r.Scenarios) < 12 || len(r.FilterScenarios(report.Pass)) != len(r.Scenarios) || !r.Control.IsStdoutCompared {
		t.Errorf("expected at least 12 scenarios, all passed with stdout compared:\n%s", &p.stdout)
	}
	testenv.AssertEqual(t, 1, requestCount.Load())
}

func TestChaosFailsAClientThatJoinsDeltas(t *testing.T) {
	t.Parallel()
	directory := t.TempDir() + "/"
	args := []string{"--upstream", startMockServer(t), "--record", directory + "control.jsonl", "--scenario", "split,truncate,duplicate"}
	expectedByFile := map[string]string{
		"r.xml": `failures="2"`, "r.md": "| truncate | **fail** |", "r.sarif": `"ruleId": "chaos-duplicate"`, "r.html": `"name":"truncate"`,
	}
	for name := range expectedByFile {
		args = append(args, "--report", directory+name)
	}
	p := newChaos(t, append(args, "--", os.Args[0], asChaosClient, "join-deltas", "Bearer "+mockserver.DefaultToken)...).runWithStatus(1)
	testenv.AssertEqual(t, []string{"split pass same-result", "truncate fail wrong-output", "duplicate fail wrong-output"}, p.listScenarioOutcomes())
	testenv.AssertContains(t, p.stdout.String(), "printed only the first", "sequence_number", "1 passed, 2 failed")
	for name, expected := range expectedByFile {
		content, err := os.ReadFile(directory + name)
		testenv.RequireNoError(t, err)
		testenv.AssertContains(t, string(content), expected, "--inject truncate:after=")
		testenv.AssertNotContains(t, string(content)+p.stdout.String(), mockserver.DefaultToken)
	}

	// The reproducing line needs no server, and prints the truncated text.
	truncate := p.readReport().Scenarios[1]
	reproduction := newProcess(t, strings.Fields(truncate.Reproduce)[1:]...)
	_ = reproduction.cmd.Run() // its exit status is that of the server's rules
	testenv.AssertContains(t, truncate.Summary, "only the first "+strconv.Itoa(len(reproduction.stdout.String()))+" of")
}

func TestChaosFailsARetryWithANewKey(t *testing.T) {
	t.Parallel()
	p := newChaos(t, "--upstream", startMockServer(t), "--scenario", "drop-response", "--", os.Args[0], asChaosClient, "new-key").runWithStatus(1)
	testenv.AssertEqual(t, []string{"drop-response fail repeated-task"}, p.listScenarioOutcomes())
}

func TestChaosIgnoresNondeterministicStdoutAndServerFindings(t *testing.T) {
	t.Parallel()
	p := newChaos(t, "--upstream", startMockServer(t, "stream-sequence"), "--scenario", "crlf,truncate", "--",
		"sh", "-c", `echo $$; exec "$@"`, "sh", os.Args[0], asChaosClient, "join-deltas").runWithStatus(0)
	testenv.AssertEqual(t, []string{"crlf pass same-result", "truncate skip stdout-not-compared"}, p.listScenarioOutcomes())
	testenv.AssertContains(t, p.stdout.String(), "stdout is not deterministic", "stream-sequence")
}

func TestChaosInterruptEndsTheProcessGroup(t *testing.T) {
	t.Parallel()
	// Each run appends a line. The client is a child of the shell, and holds the pipe open for as long as it lives.
	reader, writer, err := os.Pipe()
	testenv.RequireNoError(t, err)
	defer reader.Close()
	runLog := t.TempDir() + "/runs"
	p := newChaos(t, "--upstream", startMockServer(t), "--scenario", "truncate,reset", "--",
		"sh", "-c", `"$@" & echo >> "$0"; wait`, runLog, os.Args[0], asChaosClient, "hang")
	p.cmd.ExtraFiles = []*os.File{writer}
	testenv.RequireNoError(t, p.cmd.Start())
	writer.Close()
	testenv.WaitUntil(t, "the first scenario runs", func() bool {
		content, _ := os.ReadFile(runLog)
		return len(content) == 3
	})
	p.sendSignal(syscall.SIGINT)
	p.requireExitStatus(p.cmd.Wait(), 2)
	testenv.AssertEqual(t, []string{"truncate skip interrupted", "reset skip interrupted"}, p.listScenarioOutcomes())
	testenv.RequireNoError(t, reader.SetReadDeadline(time.Now().Add(waitTimeout)))
	if _, err := reader.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("a process of the command is still running: %v", err)
	}
}

func TestChaosReportsAControlWithoutASuccessfulRequest(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	p := newChaos(t, "--upstream", server.URL, "--", "sh", "-c", `"$@" || true`, "sh", os.Args[0], asChaosClient, "join-deltas")
	p.runWithStatus(2).assertStderrContains("the control run failed: no UHP request succeeded: 1 got status 404")
	testenv.AssertEqual(t, report.VerdictIncomplete, p.readReport().Verdict)
}

func TestChaosTimeoutKillsACommandThatIgnoresSIGTERM(t *testing.T) {
	t.Parallel()
	newChaos(t, "--upstream", startMockServer(t), "--control-timeout", "200ms", "--", "sh", "-c", `trap "" TERM; sleep 600`).
		runWithStatus(2).assertStderrContains("still running at the timeout of 200ms")
}

func TestChaosCannotRun(t *testing.T) {
	t.Parallel()
	upstream := startMockServer(t)
	for expected, args := range map[string][]string{
		"its stderr ends with":          {"--", "sh", "-c", "echo failure >&2; exit 3"},
		"no UHP traffic was seen":       {"--", "true"},
		"cannot run the command":        {"--", "/nonexistent"},
		`did you mean "truncate"?`:      {"--scenario", "trunkate", "--", "true"},
		"--skip leaves no scenario":     {"--scenario", "bom", "--skip", "bom", "--", "true"},
		"chaos needs a command to run,": nil,
	} {
		newChaos(t, append([]string{"--upstream", upstream}, args...)...).runWithStatus(2).assertStderrContains(expected)
	}
}
