package facts

import (
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// TaskObservation is one observed state of a task: from a response body, an event, or a stream that is still open.
type TaskObservation struct {
	factstore.Metadata
	TaskID    string     `json:"Task"`
	SessionID string     `json:"Session"`
	Status    uhp.Status `json:"Status"`
	// Code is the code of the Response's error, if the protocol defines it.
	Code   string        `json:"Code,omitempty"`
	Output OutputSummary `json:"Output"`
	// IsStreamed is set for an observation from a stream, which may lag behind the task.
	IsStreamed bool `json:"Streamed,omitzero"`
	// IsFirst is set for the first observation of the task in its exchange.
	IsFirst bool `json:"First,omitzero"`
	// IsOutputMissing is set for a terminal event that lacks the output items that the stream delivered.
	IsOutputMissing bool `json:"Hollow,omitzero"`
	// ClientDisconnected is set if the client closed the task's stream at this time.
	ClientDisconnected bool `json:"Left,omitzero"`
	IsUnstored         bool `json:"Unstored,omitzero"`
	// PreviousID is the previous_response_id of the request.
	PreviousID string `json:"Previous,omitempty"`
	// RequestedAt is when the request that started the task was sent, if this is its exchange.
	RequestedAt time.Time `json:"Asked,omitzero"`
	// IdempotencyKey is a hash of that request's idempotency key.
	IdempotencyKey factstore.Key `json:"Key,omitzero"`
	// LastRunningAt is the latest time at which this exchange proves that the task was running.
	LastRunningAt time.Time `json:"RanUntil,omitzero" bound:"lower"`
}

// GetTaskID implements factstore.TaskFact.
func (f *TaskObservation) GetTaskID() string { return f.TaskID }

// OutputSummary summarizes the output of a Response, or the part that a stream has delivered so far.
type OutputSummary struct {
	ItemCount int `json:"Items"`
	TextSize  int `json:"TextBytes"`
	// TextHash is a hash of the message texts, and CallsHash one of the tool call names.
	TextHash  uint64 `json:"Text"`
	CallsHash uint64 `json:"Calls"`
}

// SummarizeOutput returns the counts and hashes of the output of a Response.
func SummarizeOutput(response jsondoc.Value) OutputSummary {
	var o OutputSummary
	var text, calls xxhash.Digest
	text.Reset()
	calls.Reset()
	for item := range response.Get("output").All() {
		o.ItemCount++
		switch string(item.Get("type").Bytes()) {
		case "message":
			for part := range item.Get("content").All() {
				n, _ := text.Write(part.Get("text").Bytes())
				o.TextSize += n
			}
		case "function_call":
			_, _ = calls.Write(item.Get("name").Bytes())
		}
	}
	o.TextHash, o.CallsHash = text.Sum64(), calls.Sum64()
	return o
}

// recordResponse stores each Response object. On a stream it skips repeats of in_progress and all after the
// terminal event.
func recordResponse(_ *engine.Check, x *engine.Exchange, response jsondoc.Value) {
	status, s := uhp.GetStatus(response), x.Stream
	first := getLastObservationTime(x).IsZero()
	if x.TaskID == "" || status == "" || s != nil && (s.Terminal != nil || !first && !status.IsTerminal()) {
		return
	}
	f := newTaskObservation(x, status)
	f.IsFirst = first
	f.Code, f.Output = engine.GetDefinedErrorCode(response.Get("error")), SummarizeOutput(response)
	f.IsUnstored = f.IsUnstored || response.Get("store").IsFalse()
	f.IsOutputMissing = s != nil && s.IsOutputMissing(response)
	x.StoreFact(f)
}

// recordProgress periodically stores that the task of a stream is still running.
func recordProgress(c *engine.Check, x *engine.Exchange) {
	const maxInterval = 10 * time.Second
	s := x.Stream
	if x.TaskID != "" && s.Terminal == nil && s.LastRunningAt.Sub(getLastObservationTime(x)) >= min(maxInterval, c.GetThresholds().CancelGrace/8) {
		x.StoreFact(newTaskObservation(x, uhp.InProgress))
	}
}

// recordUnfinishedStream stores the progress of a stream that ended without a terminal event.
func recordUnfinishedStream(_ *engine.Check, x *engine.Exchange, s *engine.Stream) {
	if x.TaskID != "" && s.Terminal == nil {
		f := newTaskObservation(x, uhp.InProgress)
		if f.ClientDisconnected = x.End.Ending == traffic.ClientClosed; f.ClientDisconnected {
			f.Related = append(slices.Clip(f.Related), NewHarnessDeletionsKey(x))
		}
		x.StoreFact(f)
	}
}

func newTaskObservation(x *engine.Exchange, status uhp.Status) *TaskObservation {
	f := &TaskObservation{TaskID: x.TaskID, SessionID: x.SessionID, Status: status}
	f.Keys = append(make([]factstore.Key, 0, 3), x.NewKey("task", f.TaskID))
	if f.SessionID != "" {
		f.Keys = append(f.Keys, x.NewKey("session", f.SessionID))
		f.Related = f.Keys[1:2]
	}
	f.DedupKey = factstore.NewKey(f.TaskID, x.Source.Route, string(status))
	if !status.IsTerminal() {
		f.LastRunningAt = x.Request.Start
	}
	if x.Route.Op == uhp.CreateTask {
		f.DedupKey = factstore.NewKey(x.Source.Exchange, string(status))
		f.setRequestFields(x)
	}
	if s := x.Stream; s != nil {
		f.IsStreamed, f.Since = true, x.Now.Add(-x.BlockedDuration)
		setLastObservationTime(x)
		f.Output = OutputSummary{ItemCount: s.DoneItemCount, TextSize: s.TextSize}
		// The arrival times of a replayed or buffered stream do not show when the task was running.
		f.LastRunningAt = time.Time{}
		if !s.IsReplay && !s.Timing.IsBuffered() {
			f.LastRunningAt = s.LastRunningAt
		}
	}
	return f
}

func (f *TaskObservation) setRequestFields(x *engine.Exchange) {
	switch {
	case x.IsRetry:
		f.LastRunningAt = time.Time{}
	case f.Status.IsTerminal():
		f.RequestedAt, f.LastRunningAt = x.SentAt, x.Response.At.Add(-x.BlockedDuration)
	default:
		f.RequestedAt = x.SentAt
	}
	if x.Task != nil {
		f.IsUnstored, f.PreviousID, f.IdempotencyKey = x.Task.IsUnstored, x.Task.PreviousID, x.Task.IdempotencyKey
	}
	if f.PreviousID != "" {
		f.Keys = append(f.Keys, x.NewKey("task", f.PreviousID))
	}
}

// TaskHistory selects the facts about one task from a History.
type TaskHistory struct {
	History factstore.History
	TaskID  string
}

// FindLatest returns the latest observation of the task that satisfies match, or nil.
func (s TaskHistory) FindLatest(match func(*TaskObservation) bool) *TaskObservation {
	return factstore.FindLatest(s.History, func(f *TaskObservation) bool { return f.TaskID == s.TaskID && match(f) })
}

// FindTerminalBefore returns the latest observation with a terminal status that precedes the request of f, or nil.
func (s TaskHistory) FindTerminalBefore(f factstore.Fact) *TaskObservation {
	return s.FindLatest(func(observation *TaskObservation) bool {
		return observation.Status.IsTerminal() && observation.Precedes(f)
	})
}

// IsCompleteSince reports whether the history still has the first observation from the exchange of f. If not, the
// store may have evicted a CancelRequest.
func (s TaskHistory) IsCompleteSince(f *TaskObservation) bool {
	return s.FindLatest(func(observation *TaskObservation) bool {
		return observation.IsFirst && !observation.Status.IsTerminal() && observation.Source.Exchange == f.Source.Exchange
	}) != nil
}

// GetLastRunningTime returns the latest time at which the task was certainly running.
func (s TaskHistory) GetLastRunningTime() (until time.Time) {
	for f := range factstore.SelectFacts[*TaskObservation](s.History) {
		if f.TaskID == s.TaskID && f.LastRunningAt.After(until) {
			until = f.LastRunningAt
		}
	}
	return until
}

// GetSessionID returns the latest observed session ID of the task, or "".
func (s TaskHistory) GetSessionID() string {
	if f := s.FindLatest(func(f *TaskObservation) bool { return f.SessionID != "" }); f != nil {
		return f.SessionID
	}
	return ""
}

// lastObservation is the time at which a stream last stored a TaskObservation.
type lastObservation struct{ at time.Time }

func getLastObservationTime(x *engine.Exchange) time.Time {
	if last := x.GetState[lastObservation](); last != nil {
		return last.at
	}
	return time.Time{}
}

func setLastObservationTime(x *engine.Exchange) {
	if last := x.GetState[lastObservation](); last != nil {
		last.at = x.Now
	} else {
		x.SetState(&lastObservation{x.Now})
	}
}
