package facts

import (
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// TaskSubmission is a request to create a task, and its Response or error.
type TaskSubmission struct {
	factstore.Metadata
	// TaskID and SessionID are empty, and Code may be set, if the request was rejected.
	TaskID    string    `json:"Task"`
	SessionID string    `json:"Session"`
	Code      string    `json:"Code,omitempty"`
	SentAt    time.Time `json:"Sent"`
	// IsFinal is set when the Response was terminal, so that its metadata is complete.
	IsFinal bool `json:"Final,omitzero"`
	// CreatedAt is the Response's created_at, on the server's clock.
	CreatedAt int64 `json:"Created,omitzero"`

	IdempotencyKey factstore.Key `json:"Key,omitzero"`
	Digest         uint64        `json:"Digest,omitzero"`
	IsRetry        bool          `json:"Replay,omitzero"`

	PreviousID   string `json:"Previous,omitempty"`
	NamesSession bool   `json:"Joins,omitzero"`
	IsBranch     bool   `json:"Branch,omitzero"`
	// IsAmbiguous is set if "branch" is not a boolean, or the input does not identify exactly one question for its
	// answers.
	IsAmbiguous bool `json:"Garbled,omitzero"`
	// NamesOrigin is set when the Response's branched_from equals PreviousID.
	NamesOrigin bool `json:"NamesOrigin,omitzero"`
	// RequestedHarnessID is the harness_id of the request, and ReportedHarnessID that of the Response.
	RequestedHarnessID string `json:"Harness,omitempty"`
	ReportedHarnessID  string `json:"RanOn,omitempty"`
	// HistoryTurnCount is the number of earlier turns in the input, or 0 if that is uncertain.
	HistoryTurnCount int `json:"Rounds,omitzero"`

	// QuestionID is the ID of the input request that the input answers.
	QuestionID     string         `json:"Answers,omitempty"`
	AnswerValidity AnswerValidity `json:"Fit,omitzero"`
	IsResume       bool           `json:"Resumes,omitzero"`
	// VoidedQuestionIDs has the last IDs in the Response's voided_input_requests.
	VoidedQuestionIDs []string `json:"Voided,omitempty"`
}

// GetTaskID implements factstore.TaskFact.
func (f *TaskSubmission) GetTaskID() string { return f.TaskID }

// HasStartedTask reports whether the request is known to have started a new task.
func (f *TaskSubmission) HasStartedTask() bool { return f.TaskID != "" && !f.IsRetry }

// submissionState describes the TaskSubmission that a stream has already stored.
type submissionState struct{ hasSessionID, isFinal bool }

// recordAcceptedTask stores the first Response to a task request, and a later one that adds the session ID or the
// final metadata.
func recordAcceptedTask(_ *engine.Check, x *engine.Exchange, response jsondoc.Value) {
	if x.Task == nil || x.TaskID == "" {
		return
	}
	current := submissionState{hasSessionID: x.SessionID != "", isFinal: uhp.GetStatus(response).IsTerminal()}
	switch stored := x.GetState[submissionState](); {
	case stored == nil && x.Stream != nil:
		copied := current
		x.SetState(&copied)
	case stored == nil:
	case stored.hasSessionID != current.hasSessionID, x.Task.IsChained && current.isFinal && !stored.isFinal:
		*stored = current
	default:
		return
	}

	f, metadata := newTaskSubmission(x), response.Get("metadata")
	f.TaskID, f.SessionID, f.IsFinal = x.TaskID, x.SessionID, current.isFinal
	f.CreatedAt, _ = response.Get("created_at").GetInt()
	f.ReportedHarnessID = filterHarnessAlias(engine.GetID(metadata.Get("harness_id")))
	f.NamesOrigin = f.PreviousID != "" && engine.GetID(metadata.Get("branched_from")) == f.PreviousID
	const maxVoided = 8
	for id := range metadata.Get("voided_input_requests").All() {
		// Rules need only the latest IDs.
		f.VoidedQuestionIDs = append(f.VoidedQuestionIDs[max(0, len(f.VoidedQuestionIDs)+1-maxVoided):], engine.GetID(id))
	}
	// The session key is sufficient, because it is a Related key of every observation of the task.
	if f.SessionID != "" {
		f.Keys = append(f.Keys, x.NewKey("session", f.SessionID))
	} else {
		f.Keys = append(f.Keys, x.NewKey("task", f.TaskID))
	}
	if f.IdempotencyKey != 0 {
		f.Related = []factstore.Key{x.NewKey("task", f.TaskID), x.NewKey("session", f.SessionID), NewHarnessDeletionsKey(x)}
	}
	x.StoreFact(f)
}

func recordRejectedTask(_ *engine.Check, x *engine.Exchange) {
	if x.Task == nil || !x.IsError() || x.IsGatewayError() {
		return
	}
	if f := newTaskSubmission(x); f.Keys != nil {
		f.Code = x.GetErrorCode()
		// Deduplication keeps a client's retries from evicting the session's other facts.
		f.DedupKey = factstore.NewKey("task-refused", f.PreviousID, f.Code)
		x.StoreFact(f)
	}
}

func newTaskSubmission(x *engine.Exchange) *TaskSubmission {
	t := x.Task
	f := &TaskSubmission{
		SentAt: x.SentAt, IdempotencyKey: t.IdempotencyKey, IsRetry: x.IsRetry, PreviousID: t.PreviousID, NamesSession: t.NamesSession, IsBranch: t.IsBranch,
		RequestedHarnessID: filterHarnessAlias(t.HarnessID),
		IsAmbiguous:        t.HasInvalidBranch || t.AnswerCount > 1 || t.AnswerCount == 1 && t.QuestionID == "",
		// A resume with other input items is invalid regardless of history, so it is evaluated without facts.
		IsResume: t.ResumeCount == 1 && t.ItemCount == 1,
	}
	if response := x.GetState[AnswerState](); response != nil {
		f.QuestionID, f.AnswerValidity = t.QuestionID, response.Validity
	}
	if !t.IsChained {
		f.HistoryTurnCount = t.HistoryTurnCount
	}
	if f.PreviousID != "" {
		f.Keys = append(f.Keys, x.NewKey("task", f.PreviousID))
	}
	if f.IdempotencyKey != 0 {
		f.Keys, f.Digest = append(f.Keys, f.IdempotencyKey), t.Digest
	}
	return f
}

// AnswerValidity is the result of validating an answer against its input request.
type AnswerValidity uint8

// Facts in Redis store these numbers.
const (
	AnswerUnknown AnswerValidity = 0
	AnswerValid   AnswerValidity = 1
	AnswerInvalid AnswerValidity = 2
)

// AnswerState is the state of an exchange whose request has exactly one answer and a previous_response_id.
type AnswerState struct{ Validity AnswerValidity }

// filterHarnessAlias returns id, or "" if id may be an alias.
func filterHarnessAlias(id string) string {
	if strings.HasPrefix(id, engine.HarnessIDPrefix) {
		return id
	}
	return ""
}
