package main

import (
	"encoding/json/v2"
	"encoding/pem"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
	"github.com/uhp-probe/uhp-probe/probes/conform"
)

func newConformProcess(t *testing.T, args ...string) *process {
	t.Helper()
	p := newProcess(t, "conform")
	p.cmd.Args = append(append(p.cmd.Args, "--json", p.getPath("conform.json")), args...)
	p.cmd.Env = append(p.cmd.Env, "UHP_API_KEY="+mockserver.DefaultToken+"\r\n")
	return p
}

func (p *process) readConformReport() *conform.Report {
	p.t.Helper()
	r := new(conform.Report)
	data, err := os.ReadFile(p.getPath("conform.json"))
	if err == nil {
		err = json.Unmarshal(data, r)
	}
	if err != nil {
		p.t.Fatal(err)
	}
	return r
}

func TestConformStartsItsHostAndWritesTheReport(t *testing.T) {
	t.Parallel()
	host := fmt.Sprintf(`"%s" lab --listen 127.0.0.1:0 --exit-on-stdin-close`, os.Args[0])
	p := newConformProcess(t, "--host", host, "--class", "full", "--label", "nightly").runWithStatus(0).assertStderrContains("starts 7 paid tasks", "[53/53]")
	r := p.readConformReport()
	// On a machine that stalls, S-09 may be unable to tell.
	if !r.ConformantWithSkips || r.Summary.Total != 52 || r.TargetLabel != "nightly" || r.Generator.Name != "uhp-probe" {
		t.Errorf("%+v\n%s", r, &p.stdout)
	}
}

func TestConformStopsOnSecondHostOutputLine(t *testing.T) {
	t.Parallel()
	server := newMockServer(t, mockserver.Options{TaskDuration: time.Hour})
	server.Start()
	host := fmt.Sprintf("echo lab-url=%s; sleep 0.2; echo a log line; cat", server.URL)
	p := newConformProcess(t, "--host", host, "--only", "S-01", "--task-timeout", "30").runWithStatus(2).assertStderrContains("second line")
	if text := p.stdout.String() + p.stderr.String(); strings.Contains(text, "timed out") || strings.Contains(text, "FAIL") || strings.Contains(text, "interrupted") {
		t.Error(text)
	}
}

func TestConformExitStatus(t *testing.T) {
	t.Parallel()
	url := startMockServer(t, "version-header")
	newConformProcess(t, "--base-url", url+"/", "--only", "d-01, V-01,Z-99").runWithStatus(1).assertStderrContains("Ignoring Z-99")
	newConformProcess(t, "--base-url", url, "--only", "D-01").runWithStatus(0)
	newConformProcess(t, "--base-url", url, "--only", "D-01", "--strict").runWithStatus(1)
	newConformProcess(t, "--base-url", url, "--only", "D-01", "--unsupported", "Streaming").runWithStatus(1)
	newConformProcess(t, "--base-url", url, "--only", "Z-99").runWithStatus(2).assertStderrContains("--only matches no check")
	newConformProcess(t, "--base-url", url, "--class", "gold").runWithStatus(2).assertStderrContains("unknown class")
	newConformProcess(t, "--base-url", url, "--json", t.TempDir()).runWithStatus(2).assertStderrContains("--json")
	newConformProcess(t).runWithStatus(2).assertStderrContains("--base-url URL or --host CMD")
	if p := newConformProcess(t, "--base-url", url+"?key=private").runWithStatus(2); strings.Contains(p.stderr.String(), "private") {
		t.Error(&p.stderr)
	}
}

func TestConformReportsUnreachableServerInOneLine(t *testing.T) {
	t.Parallel()
	server := newMockServer(t, mockserver.Options{})
	server.StartTLS()
	oneLine := func(p *process) {
		if strings.Count(p.stderr.String(), "\n") != 1 || p.stdout.String() != "" {
			t.Errorf("%s%s", &p.stdout, &p.stderr)
		}
	}
	oneLine(newConformProcess(t, "--base-url", server.URL).runWithStatus(2).assertStderrContains("--upstream-ca"))

	p := newConformProcess(t, "--base-url", server.URL, "--only", "D-01")
	if err := os.WriteFile(p.getPath("ca.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	p.cmd.Args = append(p.cmd.Args, "--upstream-ca", p.getPath("ca.pem"))
	p.runWithStatus(0)

	server.Close()
	oneLine(newConformProcess(t, "--base-url", server.URL).runWithStatus(2).assertStderrContains("no response from " + server.URL))
}

func TestConformCleansUpWhenInterrupted(t *testing.T) {
	t.Parallel()
	server := newMockServer(t, mockserver.Options{TaskDuration: time.Hour})
	server.Start()
	p := newConformProcess(t, "--base-url", server.URL, "--only", "S-01")
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	hasSession := func() bool { return strings.Contains(fetchBody(t, "GET", server.URL+"/v1/sessions", ""), "hsess_") }
	waitUntil(t, hasSession, "no task was started:\n%s", &p.stderr)
	r := p.stopWithStatus(2).assertStderrContains("interrupted").readConformReport()
	if hasSession() || !r.Interrupted || len(r.LeftBehind) > 0 {
		t.Errorf("%+v", r)
	}
}
