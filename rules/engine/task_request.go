package engine

import (
	"github.com/cespare/xxhash/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// TaskRequest has the fields of a task request that the rules need after its body is released.
type TaskRequest struct {
	IsStream, IsBackground bool
	// IsUnstored is set by store: false.
	IsUnstored bool
	// PreviousID is the response that the task continues, if any.
	PreviousID string
	// IsMalformed is set when the body is not JSON or a field has the wrong type.
	IsMalformed bool
	Mismatches  []uhp.Mismatch

	// IdempotencyKey is a hash of the caller and its Idempotency-Key header, or 0.
	IdempotencyKey factstore.Key
	// Digest is a hash of the target and body. It is 0 if the input has an input_response, because a hash could
	// reveal a short secret.
	Digest uint64

	HarnessID, Model string
	// IsChained is set by a previous_response_id, even one that exceeds the ID length limit.
	IsChained bool
	// NamesSession is set by metadata.session_id, which some servers accept instead of previous_response_id.
	NamesSession bool
	// IsBranch is set by branch: true, and HasInvalidBranch by a value that is not a boolean.
	IsBranch, HasInvalidBranch bool
	MaxStep                    int64
	HasTimeout                 bool
	// ReservedFields has the presence of each of ReservedFieldNames.
	ReservedFields [len(ReservedFieldNames)]FieldPresence
	taskInput
}

// ReservedFieldNames lists the request fields that the protocol reserves.
var ReservedFieldNames = [...]string{"tools", "include"}

// FieldPresence is whether a request has a field, and whether the field has elements.
type FieldPresence uint8

// The values of FieldPresence.
const (
	FieldAbsent FieldPresence = iota
	FieldEmpty
	FieldSet
)

// taskInput counts the items of a task's input.
type taskInput struct {
	ItemCount, AnswerCount, ResumeCount int
	// QuestionID is the input_request_id of the last input_response.
	QuestionID string
	// HistoryMessageCount counts the messages before the last one from the user.
	HistoryMessageCount int
	// HistoryTurnCount is the number of turns in those messages if the user and assistant roles alternate, and
	// otherwise 0.
	HistoryTurnCount int
}

// parseTaskRequest returns nil if the body could not be inspected.
func parseTaskRequest(x *Exchange) *TaskRequest {
	var key factstore.Key
	if text := GetHeaderValue(x.Request.Header, "Idempotency-Key"); text != "" {
		key = x.NewCallerKey("idempotency", text)
		x.IsRetry, _ = x.engine.getCache(usedIdempotencyKeys).ContainsOrAdd(key, struct{}{})
	}
	if !x.RequestBody.IsComplete {
		return nil
	}
	body := x.RequestBody.JSON
	metadata, previous, branch := body.Get("metadata"), body.Get("previous_response_id"), body.Get("branch")
	task := &TaskRequest{
		IsStream:         body.Get("stream").IsTrue(),
		IsBackground:     body.Get("background").IsTrue(),
		IsUnstored:       body.Get("store").IsFalse(),
		PreviousID:       GetID(previous),
		IsMalformed:      !body.Exists(),
		IdempotencyKey:   key,
		HarnessID:        GetID(metadata.Get("harness_id")),
		Model:            GetID(body.Get("model")),
		IsChained:        len(previous.Bytes()) > 0,
		NamesSession:     metadata.Get("session_id").IsSet(),
		IsBranch:         branch.IsTrue(),
		HasInvalidBranch: branch.IsSet() && branch.GetKind() != jsondoc.Bool,
		HasTimeout:       body.Get("timeout_seconds").IsSet(),
		taskInput:        parseTaskInput(body.Get("input")),
	}
	if !body.Exists() {
		return task
	}
	task.MaxStep, _ = body.Get("max_step").GetInt()
	for i, name := range ReservedFieldNames {
		switch field := body.Get(name); {
		case field.Len() > 0:
			task.ReservedFields[i] = FieldSet
		case field.Exists():
			task.ReservedFields[i] = FieldEmpty
		}
	}
	// After masking, all prompts of one length are equal.
	if task.AnswerCount == 0 && (!x.Request.Masked || x.Request.Fingerprint != "") {
		task.Digest = xxhash.Sum64(x.RequestBody.Bytes()) ^ xxhash.Sum64String(x.Request.Target+x.Request.Fingerprint)
	}
	task.Mismatches = uhp.TaskRequestSchema.Validate(body)
	for _, m := range task.Mismatches {
		task.IsMalformed = task.IsMalformed || m.Problem == uhp.WrongType && !IsNullOptionalField(m)
	}
	return task
}

// IsNullOptionalField reports whether m is only a null for an optional field, which SDKs send for a value that was not set.
func IsNullOptionalField(m uhp.Mismatch) bool {
	return m.Actual == jsondoc.Null.String() && m.Path != "$" && m.Path != "$.input"
}

func parseTaskInput(input jsondoc.Value) taskInput {
	var in taskInput
	messageCount, isAlternating := 0, true
	for item := range input.All() {
		in.ItemCount++
		kind, role := item.Get("type"), item.Get("role")
		switch {
		case kind.EqualsString("input_response"):
			in.AnswerCount++
			in.QuestionID = GetID(item.Get("input_request_id"))
		case kind.EqualsString("resume"):
			in.ResumeCount++
		case role.EqualsString("user"):
			isAlternating = isAlternating && messageCount%2 == 0
			if in.HistoryMessageCount, in.HistoryTurnCount = messageCount, 0; isAlternating {
				in.HistoryTurnCount = messageCount / 2
			}
			messageCount++
		case role.EqualsString("assistant"):
			isAlternating = isAlternating && messageCount%2 == 1
			messageCount++
		}
	}
	return in
}

// HarnessIDPrefix begins every harness ID. Servers may accept other strings as aliases.
const HarnessIDPrefix = "chrn_"
