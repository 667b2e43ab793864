package chaos

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/core/timeline"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

// A Run is what one run of the command did.
type Run struct {
	// ExitStatus is meaningless if IsTimedOut is set.
	ExitStatus     int
	IsTimedOut     bool
	Duration       time.Duration
	Stdout, Stderr Output
	Traffic
	IsInjected bool
	// Findings has the findings that blame the client and are not exempt.
	Findings []report.Aggregate
	// RepeatedTaskCount counts the task runs beyond those of the recording.
	RepeatedTaskCount int
	// Unmatched describes the first request that playback could not answer, or is empty.
	Unmatched string
}

// Traffic summarizes the UHP exchanges of a Run.
type Traffic struct {
	RequestCount, EventCount int
	// Stream is the first streamed task, or the zero value.
	Stream struct {
		// TaskIndex counts the earlier task requests.
		TaskIndex int
		Events    []timeline.Kind
	}
}

func (r *Run) isSuccess() bool { return !r.IsTimedOut && r.ExitStatus == 0 }

// describeEnd returns a predicate for the subject "the command".
func (r *Run) describeEnd() string {
	if r.IsTimedOut {
		return fmt.Sprintf("was still running at the timeout of %s", sanitize.RoundDuration(r.Duration))
	}
	return fmt.Sprintf("exited with status %d", r.ExitStatus)
}

// The values of ScenarioResult.Cause.
const (
	causeSameResult    = "same-result"
	causeRecovered     = "recovered"
	causeReportedError = "reported-error"

	causeWrongOutput   = "wrong-output"
	causeRejectedValid = "rejected-valid"
	causeHang          = "hang"
	causeClientRule    = "client-rule"
	causeRepeatedTask  = "repeated-task"

	causeNotInjected  = "not-injected"
	causeUnmatched    = "unmatched-request"
	causeNotCompared  = "stdout-not-compared"
	causeFlakyCommand = "flaky-command"
)

const fixRepeatedTask = "Make one `Idempotency-Key` for each task, outside the retry loop, and send it on every attempt."

// decideOutcome compares run, which had the fault of s, with a successful run without a fault.
func decideOutcome(s Scenario, run, control *Run, isStdoutCompared bool) report.ScenarioResult {
	result := newResult(s)
	if result.DurationMS = run.Duration.Milliseconds(); !run.IsTimedOut {
		result.ExitStatus = new(run.ExitStatus)
	}
	var summaries, fixes []string
	addFailure := func(cause, summary, fix string) {
		if result.Outcome != report.Fail {
			result.Outcome, result.Cause = report.Fail, cause
		}
		if summaries = append(summaries, summary); !slices.Contains(fixes, fix) {
			fixes = append(fixes, fix)
		}
	}
	conclude := func(outcome report.Outcome, cause, summary string) report.ScenarioResult {
		result.Outcome, result.Cause, result.Summary = outcome, cause, summary
		return result
	}
	if !run.IsInjected {
		return conclude(report.Skip, causeNotInjected, "The fault applied to no response of the command.")
	}

	hasOtherOutput := isStdoutCompared && !run.Stdout.isEqual(&control.Stdout)
	// After an error from playback, the result says nothing about the fault.
	isResultValid := run.Unmatched == "" || run.isSuccess() && isStdoutCompared && !hasOtherOutput
	switch {
	case !isResultValid:
	case run.IsTimedOut:
		addFailure(causeHang, "The command "+run.describeEnd()+".", s.Fix)
	case run.ExitStatus != 0 && s.Kind == Valid:
		addFailure(causeRejectedValid, "The command "+run.describeEnd()+" on valid traffic.", s.Fix)
	case run.ExitStatus == 0 && hasOtherOutput:
		addFailure(causeWrongOutput, "The command exited with status 0, but "+run.Stdout.describeDifference(&control.Stdout)+".", s.Fix)
	}
	for _, f := range run.Findings {
		if !slices.ContainsFunc(control.Findings, func(known report.Aggregate) bool { return known.GetKey() == f.GetKey() }) {
			addFailure(causeClientRule, f.Summary, f.Fix)
			result.Rules = append(result.Rules, f.Rule)
		}
	}
	if run.RepeatedTaskCount > control.RepeatedTaskCount {
		fix := fixRepeatedTask
		if slices.Contains(result.Rules, "client-retry-without-key") {
			fix = fixes[len(fixes)-1]
		}
		addFailure(causeRepeatedTask, "A server would have run the task twice, because the retry did not repeat an Idempotency-Key.", fix)
	}

	isRetried := run.RequestCount > control.RequestCount
	compared := "exit status"
	if isStdoutCompared {
		compared = "exit status and stdout"
	}
	switch {
	case result.Outcome == report.Fail:
		result.Summary, result.Fix = strings.Join(summaries, " "), strings.Join(fixes, " ")
		return result
	case !isResultValid:
		return conclude(report.Skip, causeUnmatched, "Playback could not answer the command: "+run.Unmatched+".")
	case run.ExitStatus != 0:
		return conclude(report.Pass, causeReportedError, fmt.Sprintf("Reported an error with exit status %d.", run.ExitStatus))
	case isRetried:
		return conclude(report.Pass, causeRecovered, "Recovered, with the same "+compared+".")
	case s.Kind == Lossy && !isStdoutCompared:
		return conclude(report.Skip, causeNotCompared, "The command exited with status 0 without another request, and its stdout cannot be compared.")
	}
	return conclude(report.Pass, causeSameResult, "Same "+compared+".")
}

func newResult(s Scenario) report.ScenarioResult {
	return report.ScenarioResult{Name: s.Name, Fault: s.GetFaultName(), Inject: s.Inject, IsValid: s.Kind == Valid, Description: s.Description}
}
