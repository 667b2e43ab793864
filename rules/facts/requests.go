package facts

import (
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// Target identifies the task or the session that a request refers to.
type Target struct {
	TaskID    string `json:"Task,omitempty"`
	SessionID string `json:"Session,omitempty"`
}

// GetTaskID implements factstore.TaskFact.
func (c Target) GetTaskID() string { return c.TaskID }

// MatchesID reports whether the target is task or session. An empty ID matches nothing.
func (c Target) MatchesID(task, session string) bool {
	return c.TaskID != "" && c.TaskID == task || c.SessionID != "" && c.SessionID == session
}

func getTarget(x *engine.Exchange) (Target, []factstore.Key) {
	c := Target{TaskID: x.GetPathTaskID(), SessionID: x.GetPathSessionID()}
	if x.Task != nil {
		c.TaskID = x.Task.PreviousID
	}
	switch {
	case c.TaskID != "":
		return c, []factstore.Key{x.NewKey("task", c.TaskID)}
	case c.SessionID != "":
		return c, []factstore.Key{x.NewKey("session", c.SessionID)}
	}
	return c, nil
}

// Cancel and delete requests are stored at the start of the exchange, because their effect may be observed before
// their response, and again with the response status.
type (
	// CancelRequest is a request to cancel a task, or the running task of a session.
	CancelRequest struct {
		factstore.Metadata
		Target
	}
	// DeleteRequest is a request to delete a response, a session or a harness.
	DeleteRequest struct {
		factstore.Metadata
		Target
		HarnessID string `json:"Harness,omitempty"`
	}
)

// ErrorResponse is the server's error response to a request that refers to a task or session, or continues a task.
type ErrorResponse struct {
	factstore.Metadata
	Target
	Code string `json:"Code,omitempty"`
}

// IsSuccess reports whether f comes from a 2xx response.
func IsSuccess(f factstore.Fact) bool { return f.GetMetadata().Source.Status/100 == 2 }

func recordCancel(_ *engine.Check, x *engine.Exchange) {
	f := new(CancelRequest)
	if f.Target, f.Keys = getTarget(x); f.Keys == nil {
		return
	}
	switch {
	case x.End.Ending == "":
	case x.Response == nil || x.IsGatewayError():
		return
	case x.SessionID != "":
		f.Keys = append(f.Keys, x.NewKey("session", x.SessionID))
	}
	x.StoreFact(f)
}

func recordDeletion(_ *engine.Check, x *engine.Exchange) {
	f := new(DeleteRequest)
	if f.Target, f.Keys = getTarget(x); x.Route.Op == uhp.DeleteHarness {
		f.HarnessID = x.GetPathID()
		f.Keys = []factstore.Key{x.NewKey("harness", f.HarnessID), NewHarnessDeletionsKey(x)}
	}
	if f.Keys != nil {
		x.StoreFact(f)
	}
}

// NewHarnessDeletionsKey returns the key of all harness deletions, which may also delete sessions.
func NewHarnessDeletionsKey(x *engine.Exchange) factstore.Key {
	return x.NewKey("harness-deletions", "")
}

func recordErrorResponse(_ *engine.Check, x *engine.Exchange) {
	if !x.IsError() || x.IsGatewayError() {
		return
	}
	f := &ErrorResponse{Code: x.GetErrorCode()}
	if f.Target, f.Keys = getTarget(x); f.Keys != nil {
		f.DedupKey = factstore.NewKey(f.TaskID, f.SessionID, x.Source.Route, f.Code)
		f.Related = []factstore.Key{NewHarnessDeletionsKey(x)}
		x.StoreFact(f)
	}
}

// MayBeDeleted reports whether history has a DeleteRequest that may have deleted task or session.
func MayBeDeleted(history factstore.History, task, session string) bool {
	return factstore.ContainsFact(history, func(d *DeleteRequest) bool { return d.HarnessID != "" || d.MatchesID(task, session) })
}

// FindCancelTarget returns the ID of the task that cancel names, or else of the last task that its session had
// started by then, or "".
func FindCancelTarget(cancel *CancelRequest, history factstore.History) string {
	if cancel.TaskID != "" {
		return cancel.TaskID
	}
	// A blocking request reveals its task only in the response, and the task starts up to this long after the
	// request.
	const startupDelay = time.Second
	task, latest := "", time.Time{}
	for f := range factstore.SelectFacts[*TaskObservation](history) {
		startedAt := f.At
		if f.Status.IsTerminal() {
			startedAt = f.RequestedAt.Add(startupDelay)
		}
		if f.SessionID == cancel.SessionID && (!f.Status.IsTerminal() || !f.RequestedAt.IsZero()) && !startedAt.After(cancel.Since) && startedAt.After(latest) {
			task, latest = f.TaskID, startedAt
		}
	}
	return task
}

// FindCancelCausingChange returns the cancel of a running task that explains why before or after has status
// cancelled, or nil.
func FindCancelCausingChange(before, after *TaskObservation, history factstore.History) *CancelRequest {
	if before.Status != uhp.Cancelled && after.Status != uhp.Cancelled {
		return nil
	}
	return factstore.FindLatest(history, func(cancel *CancelRequest) bool {
		// The Response to a cancel is stored before the CancelRequest that has the 2xx status.
		return (IsSuccess(cancel) || cancel.Source.Exchange == after.Source.Exchange) &&
			FindCancelTarget(cancel, history) == after.TaskID && TaskHistory{history, after.TaskID}.FindTerminalBefore(cancel) == nil
	})
}
