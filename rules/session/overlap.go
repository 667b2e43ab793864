package session

import (
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

// minOverlap is how long a task must be observed running after another was accepted, to rule out that it was
// already ending.
const minOverlap = 2 * time.Second

// onOverlap calls evaluate when a task is observed running at least minOverlap after a related task was accepted.
func onOverlap(evaluate func(c *engine.Check, running *facts.TaskObservation, later *facts.TaskSubmission, history factstore.History)) engine.Hook {
	return engine.OnFact(func(c *engine.Check, f *facts.TaskObservation, history factstore.History) {
		if f.LastRunningAt.IsZero() {
			return
		}
		task := facts.TaskHistory{History: history, TaskID: f.TaskID}
		var requestedAt time.Time
		if creation := task.FindLatest(func(s *facts.TaskObservation) bool { return !s.RequestedAt.IsZero() }); creation != nil {
			requestedAt = creation.RequestedAt
		}
		for later := range factstore.SelectFacts[*facts.TaskSubmission](history) {
			if (later.PreviousID != "" || later.NamesSession) && later.HasStartedTask() && later.TaskID != f.TaskID &&
				later.At.After(requestedAt) && f.LastRunningAt.Sub(later.At) >= minOverlap && task.FindTerminalBefore(later) == nil && !isReplay(later, history) {
				evaluate(c, f, later, history)
			}
		}
	})
}

// isReplay reports whether f returned a task that an earlier request had started, possibly through another
// replica.
func isReplay(f *facts.TaskSubmission, history factstore.History) bool {
	return factstore.ContainsFact(history, func(other *facts.TaskSubmission) bool {
		return other.TaskID == f.TaskID && other.Source.Exchange != f.Source.Exchange && other.SentAt.Before(f.SentAt)
	})
}

var sessionBusy = &engine.Rule{
	ID: "session-busy", Level: finding.Must, Blame: finding.Server, Spec: "lifecycle §5", Capability: "sessions",
	Title: "A second task in a busy session is rejected",
	Explanation: "Two agents in one working directory overwrite each other's files. The violation is a first task that is observed " +
		"running 2 s after the second was accepted. A retry with the key of the first task, and a branch, do not count as " +
		"second tasks.",
	Fix: "Take a lock on the session, shared by all replicas, before accepting a task, and refuse with 409 `session_busy` while it is held.",
	Causes: map[string]string{
		"accepted": "A task was accepted in a session whose earlier task was still running.",
	},
	Hooks: []engine.Hook{
		sharedcheck.OnTaskDecision(func(c *engine.Check, x *engine.Exchange) {
			if x.GetErrorCode() == "session_busy" && x.Task.IsChained {
				c.Pass()
			}
		}),
		onOverlap(func(c *engine.Check, f *facts.TaskObservation, later *facts.TaskSubmission, history factstore.History) {
			if f.SessionID != "" && later.SessionID == f.SessionID && !later.IsBranch && isSessionOccupiedBy(f.TaskID, later, history) {
				c.ForFact(later).Fail("accepted", "The task was accepted in a session whose earlier task ran on for at least %s.",
					sanitize.RoundDuration(f.LastRunningAt.Sub(later.At)))
			}
		}),
	},
}

// isSessionOccupiedBy reports whether task was running when later was sent, or started first and then ran
// concurrently with it.
func isSessionOccupiedBy(task string, later *facts.TaskSubmission, history factstore.History) bool {
	// A blocking request identifies its task only at the end, so allow this long for the task to start.
	const maxStartupTime = time.Second
	if later.PreviousID == task {
		return true
	}
	laterLastRunningAt := facts.TaskHistory{History: history, TaskID: later.TaskID}.GetLastRunningTime()
	return factstore.ContainsFact(history, func(s *facts.TaskObservation) bool {
		if s.TaskID != task {
			return false
		}
		if s.Status.IsTerminal() {
			return !s.IsStreamed && !s.RequestedAt.IsZero() && later.SentAt.Sub(s.RequestedAt) >= maxStartupTime
		}
		return s.Precedes(later) || s.At.Before(later.At) && laterLastRunningAt.Sub(later.At) >= minOverlap
	})
}

var sessionParallel = &engine.Rule{
	ID: "session-parallel", Level: finding.Must, Blame: finding.Server, Spec: "lifecycle §5", Capability: "sessions",
	Title: "Tasks in different sessions can run concurrently",
	Explanation: "With one lock for a whole harness, one user's task blocks all other users. The violation is `session_busy` for a task " +
		"that starts a new session while the stream of another session is open. A server that is out of capacity may return 429 " +
		"or 503.",
	Fix: "Lock each session by its own id, and refuse for want of capacity with 503 `harness_unavailable`.",
	Causes: map[string]string{
		"refused-as-busy": "A task for a new session got `session_busy` while a task was running in another session.",
	},
	Hooks: []engine.Hook{
		engine.OnResponseObject(func(c *engine.Check, x *engine.Exchange, _ jsondoc.Value) {
			if !x.IsRetry && x.SessionID != "" && (x.Stream == nil || x.Stream.EventCount == 0) && x.HasStreamInOtherSession() {
				c.Pass()
			}
		}, uhp.CreateTask),
		sharedcheck.OnTaskDecision(func(c *engine.Check, x *engine.Exchange) {
			switch {
			case x.GetErrorCode() != "session_busy" || x.Task.IsChained || x.Task.NamesSession || x.IsRetry:
			case x.HasStreamInOtherSession():
				c.Fail("refused-as-busy", "A task for a new session was refused with session_busy while another session had a task running.")
			default:
				c.MarkUnverified("a new session was rejected as busy, and no other running task was observed")
			}
		}),
	},
}
