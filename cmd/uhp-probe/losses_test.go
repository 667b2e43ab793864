package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/stressdata"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
)

func startStressServer(t *testing.T, responses ...stressdata.Response) string {
	server := httptest.NewServer(stressdata.NewHandler(responses))
	t.Cleanup(server.Close)
	return server.URL
}

// sendDistinct makes requests that share no id, and expects each response unchanged.
func (p *process) sendDistinct(requests int64) {
	p.t.Helper()
	for n := range requests {
		if err := stressdata.SendDistinctRequest(p.t.Context(), http.DefaultClient, p.url, n); err != nil {
			p.t.Fatal(err)
		}
	}
}

// stopWithLosses expects each loss in /metrics, once in the live log, in the summary and in the report.
func (p *process) stopWithLosses(reasons ...string) {
	p.t.Helper()
	for _, reason := range reasons {
		p.waitForOutput(&p.stderr, "("+reason+")")
		if !regexp.MustCompile(`uhp_probe_losses_total\{reason="` + reason + `"\} [1-9]`).MatchString(p.fetchFromAdmin("/metrics")) {
			p.t.Errorf("/metrics lacks %s", reason)
		}
	}
	counted := p.stopWithStatus(0).readReport().Losses
	log := strings.Join(strings.Fields(p.stderr.String()), " ")
	for _, reason := range reasons {
		inSummary := fmt.Sprintf("%d dropped or not inspected: %s", counted[reason], reason)
		if strings.Count(log, "("+reason+")") != 1 || !strings.Contains(log, inSummary) {
			p.t.Errorf("expected one warning and %q in:\n%s", inSummary, &p.stderr)
		}
	}
}

func TestRunForwardsAndCountsPathologicalResponses(t *testing.T) {
	t.Parallel()
	responses := stressdata.NewResponses(memlimit.MaxBodySize + 1<<20)
	p := newProxy(t, "--upstream", startStressServer(t, responses...), "--fail-on", "never").startAndWait()
	expected := map[string]int64{}
	for _, r := range responses {
		if r.LossReason == "" {
			continue
		}
		expected[r.LossReason]++
		if err := r.FetchAndVerify(t.Context(), http.DefaultClient, p.url); err != nil {
			t.Error(err)
		}
	}
	p.stopWithLosses("inspection-size-limit", "inspection-json-limit", "inspection-expansion-limit")
	actual := p.readReport().Losses
	for reason, n := range expected {
		if actual[reason] != n {
			t.Errorf("counted %v, expected %v", actual, expected)
		}
	}
}

func TestRunSurvivesFullDisk(t *testing.T) {
	t.Parallel()
	p := newProxy(t, "--upstream", startStressServer(t), "--fail-on", "never", "--quiet")
	// The unit is 512 bytes: enough for the report but not for the recording.
	p.cmd.Path = testenv.FindProgram(t, "sh")
	p.cmd.Args = append([]string{"sh", "-c", `ulimit -f 256 && exec "$@"`, "sh"}, append(p.cmd.Args, "--record", p.getPath("traffic.jsonl"))...)
	p.startAndWait().sendDistinct(600)
	p.stopWithLosses("history-write-failed", "record-write-failed")
	newProcess(t, "replay", "--fail-on", "never", p.getPath("traffic.jsonl")).runWithStatus(0)
}

func TestRunReportsUnwritableStateDirectory(t *testing.T) {
	t.Parallel()
	// Permissions do not apply to root, but no user can create a directory below a file.
	state := testenv.WriteFile(t, t.TempDir()+"/file", "") + "/state"
	p := newProxy(t, "--upstream", startStressServer(t), "--fail-on", "never", "--state-dir", state).startAndWait()
	p.sendDistinct(10)
	p.stopWithLosses("history-write-failed")
}

func TestRunReportsRejectingCollector(t *testing.T) {
	t.Parallel()
	collector := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(collector.Close)
	p := newProxy(t, "--upstream", startStressServer(t), "--fail-on", "never")
	p.cmd.Env = append(p.cmd.Env, "OTEL_EXPORTER_OTLP_ENDPOINT="+collector.URL, "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=")
	p.startAndWait().sendDistinct(10)
	p.stopWithLosses("otlp-export-failed")
}

func TestRunReportsLogLinesDroppedWhileBlocked(t *testing.T) {
	t.Parallel()
	admin := testenv.GetFreeAddress(t)
	p := newProxy(t, "--upstream", startStressServer(t), "--fail-on", "never", "--log-format", "json", "--admin", admin)
	// Nothing reads the pipe while this is held.
	p.stderr.mu.Lock()
	func() {
		defer p.stderr.mu.Unlock()
		p.startAndWait()
		// The bound is a count, because the time that fills the queue depends on the machine.
		for sentCount := 0; !strings.Contains(fetchBody(t, "GET", "http://"+admin+"/metrics", ""), `reason="log-repeat-dropped"`); sentCount += 500 {
			if sentCount == 20_000 {
				t.Fatal("nothing was dropped")
			}
			p.sendDistinct(500)
		}
	}()
	p.stopWithLosses("log-repeat-dropped")
}
