package chaos

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/core/timeline"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func newRun(exitStatus int, stdout string) *Run {
	run := &Run{ExitStatus: exitStatus, IsInjected: true}
	run.RequestCount = 1
	fmt.Fprint(&run.Stdout, stdout)
	return run
}

func getScenario(name string) Scenario { return SelectScenarios([]string{name}, nil)[0] }

func TestDecideOutcome(t *testing.T) {
	retryFinding := report.Aggregate{Rule: "client-retry-without-key", Cause: "no-key"}
	controlFinding := report.Aggregate{Rule: "client-request-shape", Cause: "wrong-type"}
	control := newRun(0, "text")
	control.Findings = []report.Aggregate{controlFinding}
	for _, c := range []struct {
		scenario          string
		exitStatus        int
		stdout            string
		edit              func(*Run)
		isStdoutUncertain bool
		expected          string
	}{
		{scenario: "split", stdout: "text", expected: "pass same-result"},
		{scenario: "split", stdout: "te?t", expected: "fail wrong-output"},
		{scenario: "split", exitStatus: 1, expected: "fail rejected-valid"},
		{scenario: "split", exitStatus: 1, edit: func(r *Run) { r.IsInjected = false }, expected: "skip not-injected"},
		{scenario: "split", stdout: "text", edit: func(r *Run) { r.Findings = []report.Aggregate{controlFinding} }, expected: "pass same-result"},
		{scenario: "truncate", stdout: "te", expected: "fail wrong-output"},
		{scenario: "truncate", exitStatus: 1, stdout: "te", expected: "pass reported-error"},
		{scenario: "truncate", stdout: "text", edit: func(r *Run) { r.RequestCount++ }, expected: "pass recovered"},
		{scenario: "truncate", stdout: "text", edit: func(r *Run) { r.IsTimedOut = true }, expected: "fail hang"},
		{scenario: "truncate", stdout: "text", edit: func(r *Run) { r.RepeatedTaskCount++ }, expected: "fail repeated-task"},
		{scenario: "truncate", exitStatus: 1, edit: func(r *Run) { r.Findings = []report.Aggregate{retryFinding} }, expected: "fail client-rule"},
		{scenario: "truncate", exitStatus: 1, edit: func(r *Run) { r.Unmatched = "GET /v1/models" }, expected: "skip unmatched-request"},
		{scenario: "truncate", stdout: "text", edit: func(r *Run) { r.Unmatched = "GET /v1/models" }, expected: "pass same-result"},
		{scenario: "split", stdout: "other", isStdoutUncertain: true, expected: "pass same-result"},
		{scenario: "truncate", stdout: "te", isStdoutUncertain: true, expected: "skip stdout-not-compared"},
		{scenario: "truncate", stdout: "other", isStdoutUncertain: true, edit: func(r *Run) { r.RequestCount++ }, expected: "pass recovered"},
	} {
		t.Run(c.scenario+" "+c.expected, func(t *testing.T) {
			run := newRun(c.exitStatus, c.stdout)
			if c.edit != nil {
				c.edit(run)
			}
			result := decideOutcome(getScenario(c.scenario), run, control, !c.isStdoutUncertain)
			testenv.AssertEqual(t, c.expected, string(result.Outcome)+" "+result.Cause)
		})
	}
}

func TestOutputDiffersBeyondItsRetainedParts(t *testing.T) {
	padding := strings.Repeat("a", maxHeadSize)
	expected, actual := newRun(0, padding+"x"+padding), newRun(0, padding+"y"+padding)
	testenv.AssertEqual(t, false, actual.Stdout.isEqual(&expected.Stdout))
	testenv.AssertContains(t, actual.Stdout.describeDifference(&expected.Stdout), "after the first MiB")
	testenv.AssertEqual(t, maxHeadSize+maxTailSize, len(actual.Stdout.head)+len(actual.Stdout.tail))
}

func TestFaultsAreAimedAtTheText(t *testing.T) {
	control := newRun(0, "")
	testenv.AssertEqual(t, "truncate:after=0,first=1", getScenario("truncate").resolvePlaceholders(control).Inject)
	testenv.AssertEqual(t, fixIncompleteBody, getScenario("truncate").resolvePlaceholders(control).Fix)
	control.Stream.TaskIndex = 1
	control.Stream.Events = []timeline.Kind{timeline.Event, timeline.Event, timeline.Event, timeline.Event, timeline.Text, timeline.Terminal}
	testenv.AssertEqual(t, "truncate:after=4,first=2", getScenario("truncate").resolvePlaceholders(control).Inject)
	testenv.AssertEqual(t, "duplicate:after=5,first=2", getScenario("duplicate").resolvePlaceholders(control).Inject)
}

// runSuite runs the scenarios split and crlf against a command whose runs are given. A nil run is an interrupt.
func runSuite(t *testing.T, runs ...*Run) (causes []string, err error) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	suite := Suite{Scenarios: SelectScenarios([]string{"split", "crlf"}, nil), Logf: t.Logf}
	suite.RunCommand = func(context.Context, string, time.Duration) (run *Run, _ error) {
		if run, runs = runs[0], runs[1:]; run == nil {
			cancel()
		}
		return run, ctx.Err()
	}
	result, err := suite.RunScenarios(ctx, newRun(0, "12:00"))
	if err != nil {
		return nil, err
	}
	for _, s := range result.Scenarios {
		causes = append(causes, s.Cause)
	}
	return causes, nil
}

func TestFailuresAreConfirmedByAnotherControl(t *testing.T) {
	same, other, failed := newRun(0, "12:00"), newRun(0, "12:01"), newRun(1, "")
	for name, c := range map[string]struct {
		runs     []*Run
		expected []string
	}{
		"confirmed":                     {[]*Run{same, other, same, same}, []string{causeWrongOutput, causeSameResult}},
		"clock in stdout":               {[]*Run{same, other, same, other, other}, []string{causeSameResult, causeSameResult}},
		"command stops working":         {[]*Run{same, same, failed, failed}, []string{causeSameResult, causeFlakyCommand}},
		"interrupt":                     {[]*Run{same, same, nil}, []string{causeSameResult, report.CauseInterrupted}},
		"interrupt during confirmation": {[]*Run{same, other, nil}, []string{report.CauseInterrupted, report.CauseInterrupted}},
	} {
		t.Run(name, func(t *testing.T) {
			causes, err := runSuite(t, c.runs...)
			testenv.RequireNoError(t, err)
			testenv.AssertEqual(t, c.expected, causes)
		})
	}
}

func TestUnrepeatableCommandIsAControlError(t *testing.T) {
	_, err := runSuite(t, newRun(3, ""))
	if _, ok := errors.AsType[*ControlError](err); !ok {
		t.Fatalf("expected a ControlError, got %v", err)
	}
	testenv.AssertContains(t, err.Error(), "exited with status 3")
}
