package main

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

// attemptTask sends streamedTask, and reads the response up to its end or failure, or until ctx ends.
func attemptTask(ctx context.Context, t *testing.T, baseURL, idempotencyKey string) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, baseURL+"/v1/responses", strings.NewReader(streamedTask))
	testenv.RequireNoError(t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + mockserver.DefaultToken}, "Content-Type": {"application/json"}}
	if idempotencyKey != "" {
		request.Header.Set("Idempotency-Key", idempotencyKey)
	}
	if response, err := http.DefaultClient.Do(request); err == nil {
		_, _ = io.Copy(io.Discard, response.Body)
		response.Body.Close()
	}
}

func TestClientRulesJudgeWhatClientReceivedLiveAndInReplay(t *testing.T) {
	t.Parallel()
	withoutKey := []string{"client-retry-without-key no-key"}
	for _, c := range []struct {
		specification, idempotencyKey string
		expectedFindings              []string
	}{
		{"truncate:after=3", "", withoutKey},
		{"truncate:after=3", "key-1", nil},
		{"reset:after=3", "", withoutKey},
		{"stall:after=3", "", withoutKey},
		{"drop-response", "", withoutKey},
		{"drop-response", "key-1", nil},
		{"gateway-page", "", withoutKey},
		{"status:code=429,retry-after=60", "key-1", []string{"client-retry-policy too-soon"}},
		{"status:code=429", "", nil},
		{"duplicate:after=3", "", nil},
	} {
		t.Run(c.specification+" "+c.idempotencyKey, func(t *testing.T) {
			t.Parallel()
			specification := c.specification + ":first=1"
			if strings.Contains(c.specification, ":") {
				specification = c.specification + ",first=1"
			}
			p := newProxy(t, "--upstream", startMockServer(t), "--inject", specification)
			p.cmd.Args = append(p.cmd.Args, "--record", p.getPath("traffic.jsonl"))
			p.startAndWait()

			ctx, cancel := context.WithCancel(t.Context())
			done := make(chan struct{})
			go func() {
				defer close(done)
				attemptTask(ctx, t, p.url, c.idempotencyKey)
			}()
			p.waitForOutput(&p.stderr, "· injected "+specification)
			cancel()
			<-done
			attemptTask(t.Context(), t, p.url, c.idempotencyKey)
			p.stopWithStatus(0).assertStderrContains("fault injection is on", "injected "+specification+" into 1 exchange")

			replay := newProcess(t, "replay", p.getPath("traffic.jsonl"))
			replay.cmd.Args = append(replay.cmd.Args, "--report", replay.getPath("report.json"))
			for _, finished := range []*process{p, replay.runWithStatus(0)} {
				r := finished.assertFindings(c.expectedFindings...).readReport()
				testenv.AssertEqual(t, report.VerdictPassed, r.Verdict)
				testenv.AssertEqual(t, map[string]int64{specification: 1}, r.InjectionCounts)
				testenv.AssertEqual(t, specification, r.Injections[0].Specification)
			}
		})
	}
}

func TestRunWithOnlyInjectedResponsesIsNotIncomplete(t *testing.T) {
	t.Parallel()
	p := newProxy(t, "--upstream", startMockServer(t), "--inject", "gateway-page", "--inject", "bom").startAndWait()
	attemptTask(t.Context(), t, p.url, "")
	r := p.stopWithStatus(0).assertStderrContains("never injected bom").assertFindings().readReport()
	testenv.AssertEqual(t, report.VerdictPassed, r.Verdict)
	testenv.AssertEqual(t, map[string]int64{"gateway-page": 1, "bom": 0}, r.InjectionCounts)
}

func TestFaultSpecificationsAreCheckedAndListed(t *testing.T) {
	t.Parallel()
	upstream := startMockServer(t)
	settings := testenv.WriteFile(t, t.TempDir()+"/config.yaml", "inject:\n  - status:code=429,retry-after=2\n  - split\n")
	newProcess(t, "run", "--check", "--upstream", upstream, "--config", settings).runWithStatus(0)
	newProcess(t, "run", "--check", "--upstream", upstream, "--inject", "trunkate").runWithStatus(2).assertStderrContains(`did you mean "truncate"?`)
	newProcess(t, "exec", "--upstream", upstream, "--inject", "reset:aftr=1", "--", "true").runWithStatus(2).assertStderrContains(`did you mean "after"?`)
	testenv.AssertContains(t, newProcess(t, "exec", "--list-faults").runWithStatus(0).stdout.String(), "drop-response")
}
