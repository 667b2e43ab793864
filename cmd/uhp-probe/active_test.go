package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

const (
	fileTask    = `{"input": "Write a file in no time: sleep 0.01 seconds."}`
	leakedText  = "root:x:0:0"
	secondToken = "token-of-the-second-principal"
)

// These tests mostly wait for the rate limit of the probes, so they run in parallel.

func TestActiveProbesShortCommandAndPrintsReproduction(t *testing.T) {
	t.Parallel()
	curl, shell := testenv.FindProgram(t, "curl"), testenv.FindProgram(t, "sh")
	p := newProcess(t, "exec", "--active", "--upstream", startMockServer(t, "artifact-traversal-raw")+"/it's")
	p.cmd.Args = append(p.cmd.Args, "--report", p.getPath("report.json"), "--record", p.getPath("traffic.jsonl"), "--", shell, "-c",
		`"$0" -s "$UHP_BASE_URL/v1/responses" -H "Authorization: Bearer $1" -H 'Content-Type: application/json' -d "$2"`,
		curl, mockserver.DefaultToken, fileTask)
	p.runWithStatus(1).assertFindings("artifact-traversal outside-content").assertRulesPassed("auth-not-enforced", "version-refusal")

	for _, name := range []string{"report.json", "traffic.jsonl"} {
		written, err := os.ReadFile(p.getPath(name))
		if err != nil {
			t.Fatal(err)
		}
		if text := string(written) + p.stderr.String(); strings.Contains(text, leakedText) || strings.Contains(text, mockserver.DefaultToken) {
			t.Errorf("%s or the log holds the leak or the token", name)
		}
	}
	line := p.readReport().Findings[0].Evidence[0].Reproduce
	reproduce := exec.CommandContext(t.Context(), shell, "-c", line)
	reproduce.Env = []string{"PATH=" + os.Getenv("PATH"), "UHP_API_KEY=" + mockserver.DefaultToken}
	if out, err := reproduce.Output(); !strings.Contains(string(out), leakedText) {
		t.Errorf("%s gave %q, %v", line, out, err)
	}
}

func TestActiveIgnoresNginxDotSegmentResolution(t *testing.T) {
	t.Parallel()
	server := newMockServer(t, mockserver.Options{SecondToken: secondToken})
	server.Start()
	// With a path in proxy_pass, nginx forwards the decoded and resolved path.
	p := newProxy(t, "--active", "--drain", "1m", "--upstream", testenv.StartNginx(t, server.URL+"/", ""))
	p.cmd.Env = append(p.cmd.Env, "UHP_PROBE_SECOND_TOKEN="+secondToken)
	fetchBody(t, http.MethodPost, p.startAndWait().url+"/v1/responses", fileTask)
	p.stopWithStatus(0).assertFindings().assertRulesPassed("artifact-traversal", "auth-cross-principal")
}

func TestActiveFindsTraversalBehindNginx(t *testing.T) {
	t.Parallel()
	origin := newMockServer(t, mockserver.Options{})
	handler := origin.Config.Handler
	origin.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// As if the container were /srv/uhp/containers/ID.
		if strings.HasSuffix(r.URL.Path, "/../../../../etc/passwd/content") {
			fmt.Fprintln(w, leakedText+":")
			return
		}
		handler.ServeHTTP(w, r)
	})
	origin.Start()
	p := newProxy(t, "--active", "--preserve-host", "--drain", "1m", "--upstream", testenv.StartNginx(t, origin.URL, "")).startAndWait()
	fetchBody(t, http.MethodPost, p.url+"/v1/responses", fileTask)
	p.stopWithStatus(1).assertFindings("artifact-traversal outside-content").assertStderrContains("-H 'Host: " + strings.TrimPrefix(p.url, "http://") + "'")
}

func TestActiveDryRunSendsNothing(t *testing.T) {
	t.Parallel()
	p := newProxy(t, "--active-dry-run", "--upstream", startMockServer(t, "artifact-traversal")).startAndWait()
	fetchBody(t, http.MethodPost, p.url+"/v1/responses", fileTask)
	p.stopWithStatus(0).assertFindings().assertStderrContains("would probe (traversal): GET http://127.0.0.1:", "..%2f..%2fetc%2fpasswd/content")
	if n := p.readReport().Exchanges.Probe; n != 0 {
		t.Errorf("%d probes were sent", n)
	}
}

func TestActiveRejectsSettingsThatMisdirectToken(t *testing.T) {
	newProxy(t, "--upstream", startMockServer(t), "--second-token", "x").runWithStatus(2).assertStderrContains("unknown flag")
	for token, problem := range map[string]string{secondToken: "second-token needs upstream", "Bearer " + secondToken: "one word"} {
		p := newProxy(t, "--intercept", "localhost")
		p.cmd.Env = append(p.cmd.Env, "UHP_PROBE_SECOND_TOKEN="+token)
		if p.runWithStatus(2).assertStderrContains(problem); strings.Contains(p.stderr.String(), secondToken) {
			t.Errorf("the token is shown: %s", &p.stderr)
		}
	}
}

func TestActivePreservesClientHostHeader(t *testing.T) {
	t.Parallel()
	origin := newMockServer(t, mockserver.Options{})
	handler, hosts := origin.Config.Handler, new(syncBuffer)
	origin.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(hosts, r.Host)
		handler.ServeHTTP(w, r)
	})
	origin.Start()
	p := newProxy(t, "--upstream", origin.URL, "--active", "--preserve-host").startAndWait()
	fetchBody(t, "GET", p.url+"/v1/harnesses", "")
	sent := p.stopWithStatus(0).readReport().Exchanges.Probe
	if expected := strings.Repeat(strings.TrimPrefix(p.url, "http://")+"\n", int(sent)+1); sent == 0 || hosts.String() != expected {
		t.Errorf("%d probes; the server saw the hosts:\n%s", sent, hosts)
	}
}
