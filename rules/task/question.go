package task

import (
	"bytes"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// The stop reasons for which a task expects a specific continuation.
const (
	reasonInputRequired = "input_required"
	reasonInterrupted   = "interrupted"
)

// stopState records whether a failed or incomplete task is waiting for an answer or a resume.
type stopState struct {
	factstore.Metadata
	Task          string `json:"Task"`
	QuestionID    string `json:"Question,omitempty"`
	ExpiresAt     int64  `json:"Expires,omitzero"`
	IsInterrupted bool   `json:"Interrupted,omitzero"`
}

// pendingQuestion is cached per process, so that an answer can be validated without being written to the fact
// store.
type pendingQuestion struct {
	isSecret bool
	// optionHashes are the hashes of the valid answers. It is nil if any answer is valid or there are too many
	// options.
	optionHashes []uint64
}

// questions has the question of each task that ended with input_required.
var questions = &engine.Cache[*pendingQuestion]{Size: 1 << 14}

func recordStopState(c *engine.Check, x *engine.Exchange, response jsondoc.Value) {
	status := uhp.GetStatus(response)
	if x.TaskID == "" || x.Source.Version < uhp.Interaction || status != uhp.Failed && status != uhp.Incomplete {
		return
	}
	f := &stopState{Task: x.TaskID, IsInterrupted: getInterruptionDetail(response).Exists()}
	if question := findLastItem(response, "input_request"); isInputRequired(response) {
		if f.QuestionID = engine.GetID(question.Get("id")); f.QuestionID == "" {
			return
		}
		f.ExpiresAt, _ = question.Get("expires_at").GetInt()
		c.GetCache(questions).Add(newQuestionKey(x, f.Task, f.QuestionID), parseQuestion(question))
	}
	f.Keys, f.DedupKey = []factstore.Key{x.NewKey("task", f.Task)}, factstore.NewKey(f.Task, "stopped")
	x.StoreFact(f)
}

func newQuestionKey(x *engine.Exchange, task, question string) factstore.Key {
	return factstore.NewKey(x.Source.Host, "question", task, question)
}

func isInputRequired(response jsondoc.Value) bool {
	return uhp.GetStatus(response) == uhp.Incomplete && response.Get("incomplete_details").Get("reason").EqualsString(reasonInputRequired)
}

func findLastItem(response jsondoc.Value, kind string) (last jsondoc.Value) {
	for item := range response.Get("output").All() {
		if item.Get("type").EqualsString(kind) {
			last = item
		}
	}
	return last
}

func parseQuestion(item jsondoc.Value) *pendingQuestion {
	const maxOptions = 256
	kind, options := item.Get("kind"), item.Get("options")
	q := &pendingQuestion{isSecret: kind.EqualsString("secret")}
	switch {
	case !kind.EqualsString("choice") && !kind.EqualsString("confirm") || options.Len() > maxOptions:
	case kind.EqualsString("confirm") && options.Len() == 0:
		q.optionHashes = []uint64{xxhash.Sum64String("yes"), xxhash.Sum64String("no")}
	default:
		for option := range options.All() {
			q.optionHashes = append(q.optionHashes, hashOptionID(option.Get("id")))
		}
	}
	return q
}

// hashOptionID ignores letter case and surrounding white space, because a server may do so.
func hashOptionID(id jsondoc.Value) uint64 {
	return xxhash.Sum64(bytes.ToLower(bytes.TrimSpace(id.Bytes())))
}

func recordAnswer(c *engine.Check, x *engine.Exchange) {
	t := x.Task
	if t == nil || t.AnswerCount != 1 || t.QuestionID == "" || t.PreviousID == "" || t.IsBranch {
		return
	}
	answerState := new(facts.AnswerState)
	x.SetState(answerState)
	question, isKnown := c.GetCache(questions).Get(newQuestionKey(x, t.PreviousID, t.QuestionID))
	for item := range x.RequestBody.JSON.Get("input").All() {
		if answer := item.Get("answer"); isKnown && item.Get("type").EqualsString("input_response") && answer.GetKind() == jsondoc.String {
			answerState.Validity = facts.AnswerValid
			if question.optionHashes != nil && !slices.Contains(question.optionHashes, hashOptionID(answer)) {
				answerState.Validity = facts.AnswerInvalid
			}
			if question.isSecret {
				recordSecret(x, answer)
			}
		}
	}
}

// findStopState returns the stop state of the response that f continues, or nil if it is unknown.
func findStopState(f *facts.TaskSubmission, history factstore.History) *stopState {
	terminal := facts.TaskHistory{History: history, TaskID: f.PreviousID}.FindTerminalBefore(f)
	if terminal != nil && (terminal.Status == uhp.Completed || terminal.Status == uhp.Cancelled) {
		return &stopState{Task: f.PreviousID}
	}
	return factstore.FindLatest(history, func(s *stopState) bool { return s.Task == f.PreviousID && s.Precedes(f) })
}

var taskQuestionShape = &engine.Rule{
	ID: "task-question-shape", Level: finding.Must, Blame: finding.Server, Spec: "tasks §3.2", Since: uhp.Interaction, Capability: "input_requests", RequiresCapability: true,
	Title: "A task that ends on a question has a valid input_request, and the question as text",
	Explanation: "A client builds its form from the item, and a client that displays only messages needs the question in a message too. " +
		"A last message that does not contain the prompt verbatim is a warning.",
	Fix: "End the output with an `input_request` that has an `inreq_` id, a kind, a prompt and any options, after a message that repeats the prompt.",
	Causes: map[string]string{
		"invalid-question": "The `input_request` has an invalid `id`, `kind`, `prompt`, `options` or `expires_at`.",
		"no-message":       "The output has an `input_request` but no message.",
		"no-question":      "The task ended with the reason `input_required`, but its output has no `input_request`.",
		"not-in-message":   "The last message does not contain the prompt of the question.",
	},
	Hooks: []engine.Hook{engine.OnResponseObject(func(c *engine.Check, _ *engine.Exchange, response jsondoc.Value) {
		if !isInputRequired(response) {
			return
		}
		question, message := findLastItem(response, "input_request"), findLastItem(response, "message")
		switch member, expected := validateQuestion(question); {
		case !question.Exists():
			c.Fail("no-question", "The task ended for want of input, and its output has no input_request.")
		case member != "":
			c.Report(engine.Diagnostic{Cause: "invalid-question", Summary: "The input_request has no valid " + member + ".", Path: question.GetPath() + "." + member, Expected: expected})
		case !message.Exists():
			c.Fail("no-message", "The task ended on a question, and has no message that puts it.")
		case !containsText(message, bytes.TrimSpace(question.Get("prompt").Bytes())):
			c.Warn("not-in-message", "The task's last message does not hold the prompt of its question.")
		default:
			c.Pass()
		}
	})},
}

// validateQuestion returns the first invalid member of an input_request and its expected value, or empty strings.
func validateQuestion(question jsondoc.Value) (member, expected string) {
	kind, options, expires := question.Get("kind"), question.Get("options"), question.Get("expires_at")
	hasValidOptions := options.GetKind() == jsondoc.Array || !options.IsSet()
	for option := range options.All() {
		hasValidOptions = hasValidOptions && option.Get("id").GetKind() == jsondoc.String && option.Get("label").GetKind() == jsondoc.String
	}
	switch _, isInteger := expires.GetInt(); {
	case !bytes.HasPrefix(question.Get("id").Bytes(), []byte("inreq_")):
		return "id", `a string that starts with "inreq_"`
	case !slices.ContainsFunc([]string{"choice", "confirm", "free_text", "secret"}, kind.EqualsString):
		return "kind", "one of choice, confirm, free_text, secret"
	case len(question.Get("prompt").Bytes()) == 0:
		return "prompt", "a string that is not empty"
	case !hasValidOptions || kind.EqualsString("choice") && options.Len() == 0:
		return "options", "a list of objects, each with an id and a label"
	case expires.IsSet() && !isInteger:
		return "expires_at", "an integer"
	}
	return "", ""
}
