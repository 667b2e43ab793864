package main

import (
	"bufio"
	"bytes"
	"encoding/json/v2"
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

// These tests run uhp-probe as a process. With this variable set, the test binary calls main.
const asProgram = "UHP_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	// The tests mostly wait for processes, so more can run at once than the default of one per core.
	_ = flag.Set("test.parallel", "6")
	os.Exit(m.Run())
}

// waitTimeout bounds every wait. Only a failing test reaches it.
const waitTimeout = time.Minute

// syncBuffer is a process's stream, which can be read while it is written.
type syncBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *syncBuffer) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *syncBuffer) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// process is one run of uhp-probe, with its own temporary directory.
type process struct {
	t              *testing.T
	cmd            *exec.Cmd
	home           string
	stdout, stderr syncBuffer
	// url is the address on the readiness line.
	url string
}

func newProcess(t *testing.T, args ...string) *process {
	t.Helper()
	p := &process{t: t, home: t.TempDir(), cmd: exec.CommandContext(t.Context(), os.Args[0], args...)}
	p.cmd.Env = append(slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "UHP_") }),
		asProgram+"=1", "UHP_PROBE_STATE_DIR="+p.getPath("state"), "GORACE=atexit_sleep_ms=0")
	p.cmd.Stdout, p.cmd.Stderr = &p.stdout, &p.stderr
	return p
}

// newProxy prepares `run` on free ports, with a report.
func newProxy(t *testing.T, args ...string) *process {
	t.Helper()
	p := newProcess(t, "run", "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0")
	p.cmd.Args = append(append(p.cmd.Args, "--report", p.getPath("report.json")), args...)
	return p
}

func (p *process) getPath(name string) string { return filepath.Join(p.home, name) }

// startAndWait returns once the readiness line has come.
func (p *process) startAndWait() *process {
	p.t.Helper()
	if err := p.cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() { _ = p.cmd.Wait() })
	p.waitForOutput(&p.stdout, "\n")
	p.url = strings.TrimSpace(strings.TrimPrefix(p.stdout.String(), "uhp-probe-url="))
	return p
}

func (p *process) waitForOutput(o *syncBuffer, text string) {
	p.t.Helper()
	waitUntil(p.t, func() bool { return strings.Contains(o.String(), text) }, "no %q in:\n%s%s", text, &p.stdout, &p.stderr)
}

func waitUntil(t *testing.T, done func() bool, format string, args ...any) {
	t.Helper()
	for deadline := time.Now().Add(waitTimeout); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf(format, args...)
		}
	}
}

func (p *process) sendSignal(s os.Signal) {
	p.t.Helper()
	if err := p.cmd.Process.Signal(s); err != nil {
		p.t.Fatal(err)
	}
}

// stopWithStatus ends a running process, and expects it to exit with status.
func (p *process) stopWithStatus(status int) *process {
	p.t.Helper()
	p.sendSignal(syscall.SIGTERM)
	return p.requireExitStatus(p.cmd.Wait(), status)
}

// runWithStatus runs the process to its own end, and expects it to exit with status.
func (p *process) runWithStatus(status int) *process {
	p.t.Helper()
	return p.requireExitStatus(p.cmd.Run(), status)
}

func (p *process) requireExitStatus(err error, status int) *process {
	p.t.Helper()
	if p.cmd.ProcessState.ExitCode() != status {
		p.t.Fatalf("%v, expected status %d:\n%s%s", err, status, &p.stdout, &p.stderr)
	}
	return p
}

// assertStderrContains expects each text on stderr.
func (p *process) assertStderrContains(texts ...string) *process {
	p.t.Helper()
	for _, text := range texts {
		if !strings.Contains(p.stderr.String(), text) {
			p.t.Errorf("no %q in:\n%s", text, &p.stderr)
		}
	}
	return p
}

func (p *process) readReport() *report.Report {
	p.t.Helper()
	r := new(report.Report)
	data, err := os.ReadFile(p.getPath("report.json"))
	if err == nil {
		err = json.Unmarshal(data, r)
	}
	if err != nil {
		p.t.Fatal(err)
	}
	return r
}

// assertFindings expects exactly these findings in the report, each as "rule cause".
func (p *process) assertFindings(expected ...string) *process {
	p.t.Helper()
	var actual []string
	for _, f := range p.readReport().Findings {
		actual = append(actual, f.Rule+" "+f.Cause)
	}
	slices.Sort(actual)
	if !slices.Equal(slices.Compact(actual), expected) {
		p.t.Errorf("findings = %q, expected %q:\n%s", actual, expected, &p.stderr)
	}
	return p
}

// assertRulesPassed expects each rule to have passed in the report.
func (p *process) assertRulesPassed(ids ...string) *process {
	p.t.Helper()
	passed := p.readReport().FilterRules(report.Pass)
	for _, id := range ids {
		if !slices.ContainsFunc(passed, func(r report.RuleResult) bool { return r.ID == id }) {
			p.t.Errorf("%s did not pass:\n%s", id, &p.stderr)
		}
	}
	return p
}

// newMockServer returns a server that is not started yet, so that a test can choose TLS.
func newMockServer(t *testing.T, options mockserver.Options) *httptest.Server {
	t.Helper()
	handler, err := mockserver.New(options)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewUnstartedServer(handler)
	t.Cleanup(server.Close)
	t.Cleanup(handler.Close)
	return server
}

func startMockServer(t *testing.T, faults ...string) string {
	t.Helper()
	server := newMockServer(t, mockserver.Options{Faults: faults})
	server.Start()
	return server.URL
}

// sendRequest sends a request with the default token. The response body is closed when the test ends.
func sendRequest(t *testing.T, method, url, body string) *bufio.Reader {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Authorization", "Bearer "+mockserver.DefaultToken)
	req.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { response.Body.Close() })
	return bufio.NewReader(response.Body)
}

// fetchBody returns the whole response body.
func fetchBody(t *testing.T, method, url, body string) string {
	t.Helper()
	data, err := io.ReadAll(sendRequest(t, method, url, body))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

const streamedTask = `{"input": "Hello.", "stream": true}`
