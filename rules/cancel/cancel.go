package cancel

import (
	"fmt"
	"net/http"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

// A cancellation is a cancel request that has a response, and the history of a task that was not known to be
// terminal when the request was sent.
type cancellation struct {
	*facts.CancelRequest
	facts.TaskHistory
}

// onCancellation calls evaluate for each new fact about a cancel request or its task. The Check refers to the
// exchange of the cancel request.
func onCancellation(evaluate func(*engine.Check, cancellation)) []engine.Hook {
	evaluateIfRunning := func(c *engine.Check, cancel *facts.CancelRequest, task facts.TaskHistory) {
		if cancel.Source.Status != 0 && task.FindTerminalBefore(cancel) == nil {
			evaluate(c.ForFact(cancel), cancellation{cancel, task})
		}
	}
	return []engine.Hook{
		engine.OnFact(func(c *engine.Check, cancel *facts.CancelRequest, history factstore.History) {
			evaluateIfRunning(c, cancel, facts.TaskHistory{History: history, TaskID: facts.FindCancelTarget(cancel, history)})
		}),
		engine.OnFact(func(c *engine.Check, f *facts.TaskObservation, history factstore.History) {
			for cancel := range factstore.SelectFacts[*facts.CancelRequest](history) {
				if facts.FindCancelTarget(cancel, history) == f.TaskID {
					evaluateIfRunning(c, cancel, facts.TaskHistory{History: history, TaskID: f.TaskID})
				}
			}
		}),
	}
}

// findTerminal returns the latest terminal observation of the task, or nil.
func (cancel cancellation) findTerminal(excludeCancelExchange bool) *facts.TaskObservation {
	return cancel.FindLatest(func(f *facts.TaskObservation) bool {
		return f.Status.IsTerminal() && (!excludeCancelExchange || f.Source.Exchange != cancel.Source.Exchange)
	})
}

// isConfirmed reports whether any response, including that of the cancel request, gave the task the status
// cancelled.
func (cancel cancellation) isConfirmed() bool {
	return cancel.FindLatest(func(f *facts.TaskObservation) bool { return f.Status == uhp.Cancelled }) != nil
}

// reportDiagnostic reports diagnostic. If the task had the status cancelled, the finding is conclusive and also
// explains the status change, so it supersedes task-terminal-changed.
func (cancel cancellation) reportDiagnostic(c *engine.Check, diagnostic engine.Diagnostic) {
	if cancel.isConfirmed() {
		diagnostic.Summary += " The server had already called it cancelled."
		diagnostic.LowConfidence, diagnostic.Supersedes = false, "task-terminal-changed"
	}
	c.Report(diagnostic)
}

// getRunTimeAfterCancel returns the time from the cancel's response to the last moment at which the task is known
// to have been running. It may be negative.
func (cancel cancellation) getRunTimeAfterCancel() time.Duration {
	return cancel.GetLastRunningTime().Sub(cancel.At)
}

var cancelNotTerminal = &engine.Rule{
	ID: "cancel-not-terminal", Level: finding.Must, Blame: finding.Server, Spec: "sessions §4", Capability: "cancellation",
	AppliesToUnknownVersions: true,
	Title:                    "A cancel of a running task is accepted, and the task ends",
	Explanation: "A task that ignores a cancel continues to spend money and edit files. The violation is a task that is observed " +
		"running, on its stream or by polling, `--cancel-grace` after the cancel. A task may complete before the cancel takes " +
		"effect; that is a warning if it ran for another 10 s, and a violation if it also had the status `cancelled`. If the " +
		"task is not observed after the cancel, the rule is not verified.",
	Fix: "On cancel, stop the harness's whole process group, then record the status `cancelled` and end the stream. With several " +
		"workers or replicas, forward the cancel to the one that runs the task.",
	Causes: map[string]string{
		"ran-to-the-end": "The task ran for at least 10 s after the cancel, then ended as `completed` or `incomplete`.",
		"refused":        "The owner's cancel of a running task was rejected.",
		"still-running":  "The task was still running `--cancel-grace` after an accepted cancel.",
	},
	Hooks: onCancellation(checkTaskStopped),
}

func checkTaskStopped(c *engine.Check, cancel cancellation) {
	const (
		raceTolerance   = time.Second
		maxShutdownTime = 10 * time.Second
	)
	terminal, runTime := cancel.findTerminal(true), cancel.getRunTimeAfterCancel()
	switch {
	case !facts.IsSuccess(cancel):
		isOwner := cancel.FindLatest(func(f *facts.TaskObservation) bool { return f.Source.Caller == cancel.Source.Caller }) != nil
		if isOwner && !isExempt(cancel.CancelRequest) && runTime >= raceTolerance {
			c.Report(engine.Diagnostic{
				Cause: "refused", Fix: getRefusalFix(cancel.Source.Status),
				Summary: fmt.Sprintf("The cancel was refused with status %d, although the task was still running.", cancel.Source.Status),
			})
		}
	case runTime >= c.GetThresholds().CancelGrace:
		cancel.reportDiagnostic(c, engine.Diagnostic{
			Cause:   "still-running",
			Summary: fmt.Sprintf("The cancel was accepted, yet the task was still running %s later.", sanitize.RoundDuration(runTime)),
		})
	case terminal == nil:
		c.MarkUnverified("the end of the task was not observed after the cancel")
	case runTime >= maxShutdownTime && (terminal.Status == uhp.Completed || terminal.Status == uhp.Incomplete):
		cancel.reportDiagnostic(c, engine.Diagnostic{
			Cause: "ran-to-the-end", LowConfidence: true,
			Summary: fmt.Sprintf("After the cancel the task ran on for %s and ended as %s.", sanitize.RoundDuration(runTime), terminal.Status),
		})
	case c.Pass():
		c.ReportMeasurement(finding.CancelLatency, terminal.At.Sub(cancel.Since))
	}
}

// getRefusalFix returns the fix for a cancel of a running task that was rejected with status.
func getRefusalFix(status int) string {
	const routingFix = "If the server has several workers or replicas, the cancel may have reached one that does not run the task: " +
		"publish cancels through a shared store or queue, or route them to the task's worker."
	switch {
	case status == http.StatusMethodNotAllowed || status == http.StatusNotImplemented:
		return "Implement the cancel route and allow POST to it on every hop, or stop advertising the `cancellation` capability."
	case status >= http.StatusInternalServerError:
		return "Look in the server's log for the error of the cancel handler. " + routingFix
	}
	return routingFix + " Otherwise, register the task as cancellable before sending its id."
}

// isExempt reports whether cancel either did not fail, or was rejected before the server looked up its task.
func isExempt(cancel *facts.CancelRequest) bool {
	status := cancel.Source.Status
	return status < 400 || status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusTooManyRequests
}

var cancelWrongStatus = &engine.Rule{
	ID: "cancel-wrong-status", Level: finding.Must, Blame: finding.Server, Spec: "sessions §4", Capability: "cancellation",
	AppliesToUnknownVersions: true,
	Title:                    "A task stopped by a cancel has the status cancelled, not failed",
	Explanation: "Otherwise the Stop button displays an error and clients retry the task. The task may have failed independently at the " +
		"same time, so the finding is a warning unless the error code is `cancelled` or the task already had that status.",
	Fix: "Remember that a cancel was asked for, and give the killed task the status `cancelled`; its event is still response.failed.",
	Causes: map[string]string{
		"failed": "After an accepted cancel, the task has the status `failed` instead of `cancelled`.",
	},
	Hooks: onCancellation(func(c *engine.Check, cancel cancellation) {
		const maxObservationAge = 5 * time.Second
		terminal := cancel.findTerminal(false)
		switch {
		case !facts.IsSuccess(cancel) || terminal == nil:
		case terminal.Status == uhp.Cancelled:
			c.Pass()
		case terminal.Status != uhp.Failed:
		case terminal.Code != "cancelled" && cancel.getRunTimeAfterCancel() >= c.GetThresholds().CancelGrace:
			// The cancel did not stop the task, which cancel-not-terminal reports.
		case (terminal.Code == "provider_error" || terminal.Code == "timeout") && !terminal.IsStreamed && cancel.getRunTimeAfterCancel() <= 0 && !cancel.isConfirmed():
			c.MarkUnverified("the task may have failed before the cancel, and its error names another cause")
		case terminal.Code == "cancelled" || terminal.IsStreamed || cancel.getRunTimeAfterCancel() > -maxObservationAge:
			cancel.reportDiagnostic(c, engine.Diagnostic{
				Cause: "failed", Summary: "After an accepted cancel, the task read as failed.",
				LowConfidence: terminal.Code != "cancelled", Path: "$.status", Expected: "cancelled", Actual: "failed",
			})
		}
	}),
}

var cancelIdempotent = &engine.Rule{
	ID: "cancel-idempotent", Level: finding.Must, Blame: finding.Server, Spec: "sessions §4", Capability: "cancellation",
	AppliesToUnknownVersions: true,
	Title:                    "A cancel of a finished task succeeds and changes nothing",
	Explanation: "A client may retry a cancel, or send it just after the task ends. 409 is a warning, because the official suite accepts " +
		"it. 404 is allowed, because the response may have been deleted or never stored.",
	Fix: "Answer the cancel of a finished task with 200 and the Response as it is.",
	Causes: map[string]string{
		"refused":        "The cancel of a finished task was rejected.",
		"status-changed": "The cancel of a finished task returned a different status than the task ended with.",
	},
	Hooks: []engine.Hook{
		engine.OnFact(func(c *engine.Check, cancel *facts.CancelRequest, history factstore.History) {
			terminal := facts.TaskHistory{History: history, TaskID: cancel.TaskID}.FindTerminalBefore(cancel)
			if terminal != nil && !isExempt(cancel) && cancel.Source.Status != http.StatusNotFound {
				c.Report(engine.Diagnostic{
					Cause: "refused", LowConfidence: cancel.Source.Status == http.StatusConflict,
					Summary: fmt.Sprintf("The cancel of a task that was already %s got status %d.", terminal.Status, cancel.Source.Status),
				})
			}
		}),
		engine.OnFact(func(c *engine.Check, f *facts.TaskObservation, history factstore.History) {
			if f.Source.Op != uhp.CancelTask {
				return
			}
			switch terminal := (facts.TaskHistory{History: history, TaskID: f.TaskID}).FindTerminalBefore(f); {
			case terminal == nil:
			case terminal.Status == f.Status:
				c.Pass()
			case facts.FindCancelCausingChange(terminal, f, history) == nil:
				c.Report(sharedcheck.NewStatusChangeDiagnostic(terminal, f))
			}
		}),
	},
}

var cancelSlow = &engine.Rule{
	ID: "cancel-slow", Level: finding.Should, Blame: finding.Server, Spec: "sessions §4", Capability: "cancellation",
	AppliesToUnknownVersions: true,
	Title:                    "A cancel gets a response within one second",
	Explanation:              "The caller is usually a Stop button. Only the HTTP response is timed; the task may take longer to stop.",
	Fix:                      "Signal the harness and answer at once, without waiting for it to exit.",
	Causes: map[string]string{
		"slow-reply": "The response to a cancel took more than 1 s.",
	},
	Hooks: []engine.Hook{engine.OnResponseHeader(func(c *engine.Check, x *engine.Exchange) {
		switch {
		case !x.IsSuccess():
		case x.Silence > time.Second:
			c.Fail("slow-reply", "The cancel took %s to be answered.", sanitize.RoundDuration(x.Silence))
		default:
			c.Pass()
		}
	}, uhp.CancelTask, uhp.CancelSession)},
}

var cancelSessionLost = &engine.Rule{
	ID: "cancel-session-lost", Level: finding.Must, Blame: finding.Server, Spec: "sessions §4", Capability: "cancellation",
	AppliesToUnknownVersions: true,
	Title:                    "A session can still be used after a cancel",
	Explanation: "Cancelling one task must not delete the conversation and its files. The violation is a 404 for reading or continuing " +
		"the session within ten minutes of the same caller's cancel, with no deletion observed.",
	Fix: "On cancel, stop the running task only, and keep the session and its working directory.",
	Causes: map[string]string{
		"session-gone": "After a cancel, the session could not be read or continued.",
	},
	Hooks: []engine.Hook{
		engine.OnFact(func(c *engine.Check, f *facts.TaskObservation, history factstore.History) {
			if f.PreviousID == "" {
				return
			}
			if cancel := findRecentCancel(f, history, f.PreviousID, facts.TaskHistory{History: history, TaskID: f.PreviousID}.GetSessionID()); cancel != nil {
				c.ForFact(cancel).Pass()
			}
		}),
		engine.OnFact(checkSessionRetained),
	},
}

func checkSessionRetained(c *engine.Check, f *facts.ErrorResponse, history factstore.History) {
	op, task, session := f.Source.Op, facts.TaskHistory{History: history, TaskID: f.TaskID}, f.SessionID
	isMissing := f.Code == "session_not_found" || f.Code == "session_expired" || op == uhp.CreateTask && f.Code == "response_not_found"
	if !isMissing || op != uhp.CreateTask && op != uhp.GetSession && op != uhp.ListTurns {
		return
	}
	if op == uhp.CreateTask {
		session = task.GetSessionID()
	}
	isUnstored := task.FindLatest(func(s *facts.TaskObservation) bool { return s.IsUnstored }) != nil
	if cancel := findRecentCancel(f, history, f.TaskID, session); cancel != nil && !isUnstored && !facts.MayBeDeleted(history, f.TaskID, session) {
		c.ForFact(cancel).Fail("session-gone", "After the cancel, %s was refused with %s.", f.Source.Route, f.Code)
	}
}

// findRecentCancel returns the latest accepted cancel of task, or in session, that the caller of f sent shortly
// before f.
func findRecentCancel(f factstore.Fact, history factstore.History, task, session string) *facts.CancelRequest {
	const expiryWindow = 10 * time.Minute
	metadata := f.GetMetadata()
	return factstore.FindLatest(history, func(cancel *facts.CancelRequest) bool {
		isInSession := session != "" && cancel.TaskID != "" && facts.TaskHistory{History: history, TaskID: cancel.TaskID}.GetSessionID() == session
		return (cancel.MatchesID(task, session) || isInSession) && facts.IsSuccess(cancel) &&
			cancel.Source.Caller == metadata.Source.Caller && cancel.Precedes(f) && metadata.Since.Sub(cancel.At) < expiryWindow
	})
}
