package session

import (
	"cmp"
	"net/http"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

var sessionDeleted = &engine.Rule{
	ID: "session-deleted", Level: finding.Must, Blame: finding.Server, Spec: "sessions §6",
	Title: "Deleting a session stops its task and removes its turns, responses and files",
	Explanation: "Users delete a session to remove its data. The violation is that the caller who deleted it can still read or continue " +
		"it, or that its task is still running `--cancel-grace` later. A request that overlaps the deletion, and an empty list, " +
		"are allowed.",
	Fix: "On delete, cancel the running task, then remove the session's responses, turns and working directory before answering.",
	Causes: map[string]string{
		"continued":         "A continuation was accepted in a deleted session.",
		"response-readable": "A response of a deleted session could still be read.",
		"still-readable":    "A read of a deleted session, its turns or its files succeeded.",
		"still-running":     "A task was still running `--cancel-grace` after its session was deleted.",
	},
	Hooks: []engine.Hook{
		engine.OnFact(func(c *engine.Check, f *facts.SessionRead, history factstore.History) {
			if d := findDeletion(f.Source.Caller, f.SessionID, f.Since, history); d != nil {
				c.Fail("still-readable", "%s succeeded after the session was deleted in exchange %s.", f.Source.Route, d.Source.Exchange)
			}
		}),
		engine.OnFact(func(c *engine.Check, f *facts.TaskObservation, history factstore.History) {
			switch d := findDeletion(f.Source.Caller, f.SessionID, f.At, history); {
			case d == nil:
			case f.Source.Op == uhp.GetTask && !f.IsStreamed && d.Precedes(f):
				c.Fail("response-readable", "A response can still be read after its session was deleted in exchange %s.", d.Source.Exchange)
			case f.RequestedAt.Before(d.Since) && f.LastRunningAt.Sub(d.At) >= c.GetThresholds().CancelGrace:
				c.ForFact(d).Fail("still-running", "The session was deleted, yet its task was still running %s later.", sanitize.RoundDuration(f.LastRunningAt.Sub(d.At)))
			}
		}),
		engine.OnFact(func(c *engine.Check, f *facts.TaskSubmission, history factstore.History) {
			if d := findDeletion(f.Source.Caller, f.SessionID, f.Since, history); d != nil && f.HasStartedTask() && f.PreviousID != "" {
				c.Fail("continued", "A task was accepted in a session that was deleted in exchange %s.", d.Source.Exchange)
			}
		}),
		engine.OnFact(func(c *engine.Check, f *facts.ErrorResponse, history factstore.History) {
			session := cmp.Or(f.SessionID, facts.TaskHistory{History: history, TaskID: f.TaskID}.GetSessionID())
			if f.Source.Status == http.StatusNotFound && findDeletion(f.Source.Caller, session, f.Since, history) != nil {
				c.Pass()
			}
		}),
	},
}

// findDeletion returns the latest deletion of session by caller that completed at or before deadline, or nil.
func findDeletion(caller uint64, session string, deadline time.Time, history factstore.History) *facts.DeleteRequest {
	d := factstore.FindLatest(history, func(d *facts.DeleteRequest) bool {
		return d.MatchesID("", session) && facts.IsSuccess(d) && d.Source.Status != http.StatusAccepted &&
			d.Source.Caller == caller && !d.At.After(deadline)
	})
	// If clients can choose session ids, a new session may reuse the id of the deleted one.
	if d == nil || factstore.ContainsFact(history, func(t *facts.TaskSubmission) bool {
		return t.NamesSession && t.SessionID == session && t.At.After(d.Since)
	}) {
		return nil
	}
	return d
}
