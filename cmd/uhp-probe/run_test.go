package main

import (
	"encoding/json/jsontext"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockclient"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

func TestRunPassesHealthyTraffic(t *testing.T) {
	t.Parallel()
	p := newProxy(t, "--upstream", startMockServer(t)+"/api/harness/").startAndWait()
	if err := mockclient.RunHealthyScenario(t.Context(), http.DefaultClient, p.url, mockserver.DefaultToken); err != nil {
		t.Fatal(err)
	}
	p.stopWithStatus(0).assertFindings().assertRulesPassed("stream-sequence", "artifact-nosniff", "error-envelope").assertStderrContains("POST /api/harness/v1/responses")
	if line := p.stdout.String(); !regexp.MustCompile(`^uhp-probe-url=http://127\.0\.0\.1:\d+/api/harness\n$`).MatchString(line) {
		t.Errorf("stdout = %q", line)
	}
	if strings.Contains(p.stderr.String(), "\x1b") {
		t.Error("colour went to a pipe")
	}
}

func TestRunIgnoresHealthCheckUnderVersionedBasePath(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	for base, expected := range map[string][]string{"/api/v1/agents": nil, "/v1": {"version-header missing"}} {
		p := newProxy(t, "--upstream", server.URL+base, "--fail-on", "never").startAndWait()
		fetchBody(t, http.MethodGet, p.url+"/healthz", "")
		p.stopWithStatus(0).assertFindings(expected...)
	}
}

func TestRunLogsFindingAndSetsExitStatus(t *testing.T) {
	t.Parallel()
	upstream := startMockServer(t, "error-envelope")
	for failOn, status := range map[string]int{"violation": 1, "never": 0} {
		p := newProxy(t, "--upstream", upstream, "--fail-on", failOn).startAndWait()
		for range 3 {
			fetchBody(t, "GET", p.url+"/v1/responses/resp_unknown", "")
		}
		p.waitForOutput(&p.stderr, "error-envelope")
		r := p.stopWithStatus(status).assertFindings("error-envelope no-envelope").readReport()
		if f := r.Findings[0]; f.Count != 3 || f.Route != "GET /v1/responses/{id}" || f.Fix == "" || len(r.SkippedNotVerified) == 0 {
			t.Errorf("finding = %+v, with %d rules not verified", f, len(r.SkippedNotVerified))
		}
	}
}

func TestRunReportsSilenceWhileStreamIsOpen(t *testing.T) {
	t.Parallel()
	p := newProxy(t, "--upstream", startMockServer(t, "stream-keepalive"), "--max-silence", "500ms", "--drain", "0s").startAndWait()
	stream := sendRequest(t, "POST", p.url+"/v1/responses", streamedTask)
	p.waitForOutput(&p.stderr, "stream-keepalive")

	// The client sees the aborted stream as truncated, and the server is not blamed.
	p.stopWithStatus(0).assertFindings("stream-keepalive silence")
	if _, err := io.ReadAll(stream); err == nil {
		t.Error("the stream ended cleanly")
	}
}

func TestRunDrainsOpenStream(t *testing.T) {
	t.Parallel()
	p := newProxy(t, "--upstream", startMockServer(t), "--drain", "1m").startAndWait()
	stream := sendRequest(t, "POST", p.url+"/v1/responses", streamedTask)
	p.sendSignal(syscall.SIGINT)
	if rest, err := io.ReadAll(stream); err != nil || !strings.Contains(string(rest), "response.completed") {
		t.Errorf("the stream did not finish: %v", err)
	}
	p.requireExitStatus(p.cmd.Wait(), 0).assertRulesPassed("stream-terminal")
}

func TestRunReportsNoFindingForUnreachableUpstream(t *testing.T) {
	t.Parallel()
	p := newProxy(t, "--upstream", "http://"+testenv.GetFreeAddress(t)).startAndWait()
	if body := fetchBody(t, "GET", p.url+"/v1/uhp", ""); !strings.Contains(body, `"uhp_probe_`) {
		t.Errorf("the client received %s", body)
	}
	p.stopWithStatus(0).assertFindings().assertStderrContains("refused")
}

func TestRunJSONLogIsValidAndHasNoToken(t *testing.T) {
	t.Parallel()
	p := newProxy(t, "--upstream", startMockServer(t, "auth-credential-echo"), "--log-format", "json").startAndWait()
	fetchBody(t, "POST", p.url+"/v1/responses?api_key=key-in-the-url", `{"input": "A private prompt, for 0.1 seconds."}`)
	p.stopWithStatus(1).assertFindings("auth-credential-echo caller-token")
	for line := range strings.Lines(p.stderr.String()) {
		if !jsontext.Value(line).IsValid() {
			t.Errorf("not JSON: %s", line)
		}
	}
	written := p.stderr.String()
	err := filepath.WalkDir(p.home, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(path)
			written += string(data)
		}
		return err
	})
	if leak := regexp.MustCompile(mockserver.DefaultToken + "|key-in-the-url|private prompt").FindString(written); err != nil || leak != "" {
		t.Errorf("wrote %q (error: %v)", leak, err)
	}
}

func TestRunReloadsOnlyValidRulesOnSIGHUP(t *testing.T) {
	t.Parallel()
	file := testenv.WriteFile(t, filepath.Join(t.TempDir(), "probe.yaml"), "quiet: true\n")
	p := newProxy(t, "--upstream", startMockServer(t, "version-header"), "--config", file).startAndWait()
	for _, step := range [][2]string{{"rules: {version-header: warning}\n", "reloaded"}, {"rules: {no-such-rule: off}\n", "kept the old"}} {
		testenv.WriteFile(t, file, step[0])
		p.sendSignal(syscall.SIGHUP)
		p.waitForOutput(&p.stderr, step[1])
	}
	fetchBody(t, "GET", p.url+"/v1/uhp", "")
	p.stopWithStatus(0).assertFindings("version-header missing").assertStderrContains("no-such-rule")
}

func TestRunSurvivesBlockedOrClosedLog(t *testing.T) {
	t.Parallel()
	for _, closed := range []bool{false, true} {
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		defer reader.Close()
		p := newProxy(t, "--upstream", startMockServer(t))
		p.cmd.Stderr = writer
		p.startAndWait()
		writer.Close()
		if closed {
			reader.Close()
		}
		expected := fetchBody(t, "GET", p.url+"/v1/uhp", "")
		for range 400 {
			if actual := fetchBody(t, "GET", p.url+strings.Repeat("/base", 60)+"/v1/uhp", ""); actual != expected {
				t.Fatalf("actual %s", actual)
			}
		}
		if actual := p.stopWithStatus(0).readReport().Exchanges.UHP; actual != 401 {
			t.Errorf("evaluated %d exchanges", actual)
		}
	}
}

func TestRunNamesInvalidSettings(t *testing.T) {
	t.Parallel()
	busy := strings.TrimPrefix(startMockServer(t), "http://")
	file := testenv.WriteFile(t, filepath.Join(t.TempDir(), "probe.yaml"), "max-silense: 5s\n")
	for named, args := range map[string][]string{
		"max-silense":  {"--config", file, "--check"},
		"cancel-grace": {"--cancel-grace", "90"},
		"--listen":     {"--listen", busy},
		"probe.yaml":   {"--upstream-ca", file, "--check"},
		"--no-such":    {"--no-such"},
	} {
		p := newProxy(t, append(args, "--upstream", "http://"+busy)...).runWithStatus(2).assertStderrContains(named)
		if p.stdout.String() != "" {
			t.Errorf("%s: stdout = %q", named, &p.stdout)
		}
	}
	newProxy(t, "--upstream", "http://"+busy, "--check").runWithStatus(0).assertStderrContains("valid")
}
