package chaos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

const (
	// timeoutMargin allows for Retry-After and a client's backoff.
	timeoutMargin = 15 * time.Second
	// timeoutPerEvent allows for the pauses of the fault split.
	timeoutPerEvent = 20 * time.Millisecond
	// shortDelay changes any duration that the command prints, and is below any read timeout.
	shortDelay = "delay:after=0,duration=200ms,first=1"
	// maxReadTimeout is the longest read timeout with which a client passes an endless scenario by default.
	maxReadTimeout = time.Minute
)

// A Suite runs scenarios one at a time, because a command may not be safe to run concurrently with itself.
type Suite struct {
	Scenarios []Scenario
	// Timeout limits each scenario. If it is 0, the limit depends on the duration of the control.
	Timeout time.Duration
	// RunCommand runs the command against playback, with the fault inject unless that is empty. It returns the error
	// of ctx if that ends first.
	RunCommand func(ctx context.Context, inject string, timeout time.Duration) (*Run, error)
	// Logf receives the progress lines.
	Logf func(format string, args ...any)
}

// Result is the result of a Suite.
type Result struct {
	Control   report.Control
	Scenarios []report.ScenarioResult
	// Runs has the run of each scenario, or nil after an interrupt.
	Runs []*Run
}

// A ControlError is the failure of a run without a fault.
type ControlError struct {
	Run     *Run
	message string
}

func (e *ControlError) Error() string { return e.message }

// CheckControl returns a ControlError unless the first run of the command succeeded.
func CheckControl(run *Run) error {
	switch {
	case run.Unmatched != "":
		return &ControlError{run, "playback could not answer the control run: " + run.Unmatched + ". Record again, or name a member that changes in --playback-ignore"}
	case !run.isSuccess():
		return &ControlError{run, "the control run failed: without any fault, the command " + run.describeEnd()}
	}
	return nil
}

// repeatControl runs the command against playback. inject is empty or shortDelay.
func (s *Suite) repeatControl(ctx context.Context, control *Run, inject string) (*Run, error) {
	run, err := s.RunCommand(ctx, inject, cmp.Or(s.Timeout, getDefaultTimeout(control)))
	switch {
	case err != nil:
		return nil, err
	case run.Unmatched != "":
		return nil, &ControlError{run, "the command sent another request in its second run: " + run.Unmatched +
			". Name a member that changes between runs in --playback-ignore"}
	case !run.isSuccess():
		return nil, &ControlError{run, "the command " + run.describeEnd() + " against the recording of its control run. " +
			"It must be repeatable. If it depends on the timing of a stream, add --playback-speed 1"}
	}
	return run, nil
}

func getDefaultTimeout(control *Run) time.Duration {
	return (timeoutMargin + 3*control.Duration + time.Duration(control.EventCount)*timeoutPerEvent).Round(time.Second)
}

// RunScenarios runs the scenarios after the successful run control. If ctx ends during a scenario, the remaining
// ones are skipped.
func (s *Suite) RunScenarios(ctx context.Context, control *Run) (*Result, error) {
	repeat, err := s.repeatControl(ctx, control, "")
	if err != nil {
		return nil, err
	}
	isStdoutCompared := repeat.Stdout.isEqual(&control.Stdout)
	if isStdoutCompared {
		s.Logf("repeated the control against playback: stdout is deterministic")
	} else {
		s.Logf("repeated the control against playback: stdout differs, so it is not compared")
	}

	result := &Result{Runs: make([]*Run, len(s.Scenarios))}
	scenarios, isFlaky := make([]Scenario, len(s.Scenarios)), make([]bool, len(s.Scenarios))
	decide := func(i int) report.ScenarioResult {
		decision := newResult(scenarios[i])
		decision.Outcome, decision.Cause, decision.Summary = report.Skip, report.CauseInterrupted, "The run was interrupted."
		if isFlaky[i] {
			decision.Cause, decision.Summary = causeFlakyCommand, "The command failed, but its next run without a fault failed too."
		} else if result.Runs[i] != nil {
			decision = decideOutcome(scenarios[i], result.Runs[i], repeat, isStdoutCompared)
		}
		return decision
	}
	for i := range scenarios {
		scenarios[i] = s.Scenarios[i].resolvePlaceholders(repeat)
	}
	for i, scenario := range scenarios {
		label := fmt.Sprintf("[%d/%d] %s", i+1, len(scenarios), scenario.Name)
		if result.Runs[i], err = s.runScenario(ctx, scenario, repeat, label); err != nil {
			break
		}
		// A clock in stdout, or a command that has stopped working, looks like an effect of the fault. Another
		// control distinguishes them.
		if cause := decide(i).Cause; cause == causeWrongOutput || cause == causeRejectedValid {
			var confirmation *Run
			confirmation, err = s.repeatControl(ctx, control, shortDelay)
			if _, isFlaky[i] = errors.AsType[*ControlError](err); isFlaky[i] {
				err = nil
			} else if err != nil {
				result.Runs[i] = nil
				break
			} else if isStdoutCompared && !confirmation.Stdout.isEqual(&control.Stdout) {
				isStdoutCompared = false
				s.Logf("repeated the control again: stdout differs, so it is not compared in any scenario")
			}
		}
		s.Logf("%s: %s (%s)", label, decide(i).Outcome, sanitize.RoundDuration(result.Runs[i].Duration))
	}
	if err != nil && ctx.Err() == nil {
		return nil, err
	}

	for i := range scenarios {
		result.Scenarios = append(result.Scenarios, decide(i))
	}
	result.Control = report.Control{IsStdoutCompared: isStdoutCompared}
	if !isStdoutCompared {
		result.Control.Notes = []string{"stdout is not deterministic, so the scenarios are judged by exit status and client rules only"}
	} else if control.Stdout.size == 0 {
		result.Control.Notes = []string{"the command prints nothing on stdout, so a wrong result is detected only if it changes the exit status"}
	}
	return result, nil
}

func (s *Suite) runScenario(ctx context.Context, scenario Scenario, control *Run, label string) (*Run, error) {
	timeout := getDefaultTimeout(control)
	if scenario.IsEndless {
		timeout += maxReadTimeout
	}
	timeout = cmp.Or(s.Timeout, timeout)
	notice := time.AfterFunc(control.Duration+5*time.Second, func() { s.Logf("%s: still running; the timeout is %s", label, timeout) })
	defer notice.Stop()
	return s.RunCommand(ctx, scenario.Inject, timeout)
}
