package task

import (
	"net/http"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// The rules in this file cover the stored Response of a task.

var taskReadback = &engine.Rule{
	ID: "task-readback", Level: finding.Must, Blame: finding.Server, Spec: "tasks §4",
	Title: "A stored response can be fetched by its id",
	Explanation: "A client fetches the response to recover from a lost connection. A Response other than the requested one is a " +
		"violation. A 404 may be caused by retention or by an unobserved deletion, so it is a warning, and only within a minute " +
		"after the same caller received the task.",
	Fix: "Store the Response before giving its id out, where every replica can read it.",
	Causes: map[string]string{
		"not-found": "A response got 404 within a minute of being observed, and no deletion was observed.",
		"other-id":  "A read returned a Response whose `id` differs from the id in the path.",
	},
	Hooks: []engine.Hook{
		engine.OnSuccess(func(c *engine.Check, x *engine.Exchange, _ jsondoc.Value) {
			switch expectedID := x.GetPathTaskID(); {
			case expectedID == "" || x.TaskID == "":
			case expectedID == x.TaskID:
				c.Pass()
			default:
				c.Report(engine.Diagnostic{Cause: "other-id", Summary: "The reply is another Response than the one asked for.", Path: "$.id", Expected: expectedID, Actual: x.TaskID})
			}
		}, uhp.GetTask),
		engine.OnFact(checkResponseStored),
	},
}

func checkResponseStored(c *engine.Check, f *facts.ErrorResponse, history factstore.History) {
	if f.Source.Op != uhp.GetTask || f.Source.Status != http.StatusNotFound || f.Code == "session_expired" {
		return
	}
	task := facts.TaskHistory{History: history, TaskID: f.TaskID}
	// Only the exchange that created the task shows its age, and whether it was to be stored.
	creation := task.FindLatest(func(s *facts.TaskObservation) bool {
		return !s.RequestedAt.IsZero() && s.Source.Caller == f.Source.Caller && s.Precedes(f)
	})
	switch {
	case creation == nil || creation.IsUnstored || facts.MayBeDeleted(history, f.TaskID, task.GetSessionID()):
	case f.Since.Sub(creation.At) > time.Minute:
		c.MarkUnverified("the response may have expired, or been deleted by an unobserved request")
	default:
		c.Warn("not-found", "The response of exchange %s was not found moments later, and no deletion was seen.", creation.Source.Exchange)
	}
}

var taskOutputRetained = &engine.Rule{
	ID: "task-output-retained", Level: finding.Must, Blame: finding.Server, Spec: "lifecycle §3",
	Title: "A task that fails or is stopped keeps the output it had produced",
	Explanation: "The user has paid for the partial output, and it is the only evidence of what went wrong. It is a violation if a " +
		"terminal Response lacks output that was observed earlier. It is a warning if the output appears only later, because a " +
		"client stops reading at the first terminal status.",
	Fix: "Store the output so far in the same write as the terminal status.",
	Causes: map[string]string{
		"dropped": "A terminal Response lacks output that was observed earlier.",
		"late":    "A terminal Response lacks output that another exchange returned later.",
	},
	Hooks: []engine.Hook{
		engine.OnEvent(func(c *engine.Check, x *engine.Exchange, e *engine.Event) {
			response := e.JSON.Get("response")
			if hasEndedEarly(uhp.GetStatus(response)) && response.Get("output").GetKind() == jsondoc.Array {
				compareOutput(c, facts.OutputSummary{ItemCount: x.Stream.DoneItemCount, TextSize: x.Stream.TextSize}, facts.SummarizeOutput(response))
			}
		}, uhp.RoleTerminal),
		engine.OnFact(checkOutputStored),
	},
}

func hasEndedEarly(status uhp.Status) bool { return status.IsTerminal() && status != uhp.Completed }

// isOutputLost reports whether observed has items and retained has none, or observed has text and retained has
// none.
func isOutputLost(observed, retained facts.OutputSummary) bool {
	return observed.ItemCount > 0 && retained.ItemCount == 0 || observed.TextSize > 0 && retained.TextSize == 0
}

func compareOutput(c *engine.Check, observed, retained facts.OutputSummary) {
	switch {
	case observed.ItemCount == 0 && observed.TextSize == 0:
	case isOutputLost(observed, retained):
		c.Report(engine.Diagnostic{Cause: "dropped", Summary: "The finished Response lacks output that the task had already shown.", Path: "$.output"})
	case retained.TextSize < observed.TextSize:
		c.MarkUnverified("the terminal Response has less text than was observed, which a harness restart may cause")
	default:
		c.Pass()
	}
}

func checkOutputStored(c *engine.Check, f *facts.TaskObservation, history factstore.History) {
	if !hasEndedEarly(f.Status) {
		return
	}
	// task-terminal-changed reports two different terminal statuses.
	task := facts.TaskHistory{History: history, TaskID: f.TaskID}
	observed := task.FindLatest(func(s *facts.TaskObservation) bool {
		return (s.Status == f.Status || !s.Status.IsTerminal()) && s.Output.ItemCount+s.Output.TextSize > 0 && s.Precedes(f)
	})
	if observed != nil && !f.IsStreamed {
		compareOutput(c, observed.Output, f.Output)
	}
	for other := range factstore.SelectFacts[*facts.TaskObservation](history) {
		if other.TaskID == f.TaskID && other.Status == f.Status && !other.IsStreamed && isOutputLost(f.Output, other.Output) {
			c.ForFact(other).Report(engine.Diagnostic{
				Cause: "late", LowConfidence: true, Path: "$.output",
				Summary: "The Response was " + string(f.Status) + " without its output, which exchange " + f.Source.Exchange + " then showed.",
			})
		}
	}
}

var taskDeleteCancels = &engine.Rule{
	ID: "task-delete-cancels", Level: finding.Must, Blame: finding.Server, Spec: "tasks §7",
	Title: "Deleting a response leaves its task running",
	Explanation: "Deleting history must not stop a task. The finding is a task that ends as cancelled within seconds after its response " +
		"was deleted, with no cancel observed. It is a warning, because a cancel may have bypassed uhp-probe.",
	Fix: "Have DELETE remove the stored Response only; stop a task on a cancel, or when its session is deleted.",
	Causes: map[string]string{
		"cancelled": "The task was cancelled within 5 s of the deletion of its response, and no cancel request was observed.",
	},
	Hooks: []engine.Hook{engine.OnFact(checkTaskRunsAfterDeletion)},
}

func checkTaskRunsAfterDeletion(c *engine.Check, f *facts.TaskObservation, history factstore.History) {
	const (
		maxReactionTime   = time.Second
		correlationWindow = 5 * time.Second
	)
	// The task may end before the deletion has a response, so a deletion in progress also counts.
	deletion := factstore.FindLatest(history, func(d *facts.DeleteRequest) bool { return d.TaskID == f.TaskID && !d.Since.After(f.At) })
	task := facts.TaskHistory{History: history, TaskID: f.TaskID}
	if deletion == nil || deletion.Source.Status >= 300 || f.RequestedAt.IsZero() || task.FindTerminalBefore(deletion) != nil {
		return
	}
	hasOtherCause := factstore.ContainsFact(history, func(cancel *facts.CancelRequest) bool { return cancel.MatchesID(f.TaskID, f.SessionID) }) ||
		factstore.ContainsFact(history, func(d *facts.DeleteRequest) bool {
			return d.TaskID == "" && (d.HarnessID != "" || d.MatchesID("", f.SessionID))
		})
	switch {
	case facts.IsSuccess(deletion) && f.LastRunningAt.Sub(deletion.At) >= maxReactionTime && f.Status != uhp.Cancelled:
		c.ForFact(deletion).Pass()
	case f.Status == uhp.Cancelled && !hasOtherCause && f.At.Sub(deletion.At) <= correlationWindow && task.IsCompleteSince(f):
		c.ForFact(deletion).Warn("cancelled", "The task ended as cancelled when its response was deleted, and nobody was seen to cancel it.")
	}
}
