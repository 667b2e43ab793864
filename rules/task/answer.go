package task

import (
	"slices"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

var taskAnswer = &engine.Rule{
	ID: "task-answer", Level: finding.Must, Blame: finding.Server, Spec: "tasks §3.2", Since: uhp.Interaction, Capability: "input_requests", RequiresCapability: true,
	Title: "Only a valid answer to a pending question is accepted",
	Explanation: "A confirmation that is accepted twice, late or for another question lets the agent act without consent. Expiry is " +
		"evaluated with the server's timestamps. A question that is no longer pending after an invalid answer is a warning, " +
		"because an unobserved request may have answered it.",
	Fix: "Refuse with 400 `invalid_input` (doubled or unchained), 409 `input_not_pending`, 410 `input_request_expired` " +
		"or 422 `input_response_invalid`, and use the question up only when an answer is accepted.",
	Causes: map[string]string{
		"doubled":     "A request with more than one answer was accepted.",
		"expired":     "An answer to an expired question was accepted.",
		"not-pending": "An answer to a question that was not pending was accepted.",
		"unchained":   "An answer without `previous_response_id` was accepted.",
		"unfit":       "An answer that is not one of the question's options was accepted.",
		"used-up":     "After an invalid answer was rejected, the question was no longer pending.",
	},
	Hooks: []engine.Hook{
		sharedcheck.OnTaskDecision(func(c *engine.Check, x *engine.Exchange) {
			switch t := x.Task; {
			case t.AnswerCount > 1:
				sharedcheck.RequireErrorCode(c, x.GetErrorCode(), "invalid_input", "doubled", "A request with more than one answer")
			case t.AnswerCount == 1 && !t.IsChained:
				sharedcheck.RequireErrorCode(c, x.GetErrorCode(), "invalid_input", "unchained", "An answer without previous_response_id")
			}
		}),
		engine.OnFact(checkAnswer),
	},
}

func checkAnswer(c *engine.Check, f *facts.TaskSubmission, history factstore.History) {
	if f.QuestionID == "" || f.IsRetry {
		return
	}
	switch state := findStopState(f, history); {
	case state == nil:
		c.MarkUnverified("the end of the answered response was not observed")
	case state.QuestionID != f.QuestionID || isAlreadyContinued(f, history):
		sharedcheck.RequireErrorCode(c, f.Code, "input_not_pending", "not-pending", "An answer to a question that was not pending")
	case state.ExpiresAt != 0 && f.Code == "input_request_expired", state.isExpiredBefore(f):
		sharedcheck.RequireErrorCode(c, f.Code, "input_request_expired", "expired", "An answer to a question that had expired")
	case f.AnswerValidity == facts.AnswerInvalid:
		sharedcheck.RequireErrorCode(c, f.Code, "input_response_invalid", "unfit", "An answer that is none of the question's options")
	case f.Code == "input_not_pending" && factstore.ContainsFact(history, func(invalid *facts.TaskSubmission) bool {
		return invalid.QuestionID == f.QuestionID && invalid.Code == "input_response_invalid" && invalid.Precedes(f)
	}):
		c.Warn("used-up", "After an unfit answer, the question was no longer pending for a better one.")
	case f.AnswerValidity == facts.AnswerValid && f.HasStartedTask():
		c.Pass()
	default:
		c.MarkUnverified("the question may have been answered or read in an unobserved exchange")
	}
}

// isExpiredBefore reports whether the task of f was created more than toleranceSeconds after the question expired.
func (s *stopState) isExpiredBefore(f *facts.TaskSubmission) bool {
	const toleranceSeconds = 5
	return s.ExpiresAt != 0 && f.CreatedAt-s.ExpiresAt > toleranceSeconds
}

var taskQuestionVoided = &engine.Rule{
	ID: "task-question-voided", Level: finding.Must, Blame: finding.Server, Spec: "tasks §3.2", Since: uhp.Interaction, Capability: "input_requests", RequiresCapability: true,
	Title: "A task that skips a pending question lists it as voided",
	Explanation: "Otherwise a client continues to display a form that can no longer be answered. The finding is a warning, because an " +
		"unobserved request may have answered the question. An expired question need not be listed.",
	Fix: "List the pending question's id in `metadata.voided_input_requests` of the task that passes it over.",
	Causes: map[string]string{
		"not-listed": "A task skipped a pending question and does not list it in `metadata.voided_input_requests`.",
	},
	Hooks: []engine.Hook{engine.OnFact(func(c *engine.Check, f *facts.TaskSubmission, history factstore.History) {
		if f.PreviousID == "" || !f.HasStartedTask() || f.IsBranch || f.IsAmbiguous || f.IsResume || f.QuestionID != "" || f.Source.Version < uhp.Interaction {
			return
		}
		switch state := findStopState(f, history); {
		case state == nil || state.QuestionID == "" || isAlreadyContinued(f, history):
		case slices.Contains(f.VoidedQuestionIDs, state.QuestionID):
			c.Pass()
		case state.ExpiresAt != 0 && f.CreatedAt >= state.ExpiresAt:
		case !f.IsFinal:
			c.MarkUnverified("the end of the task that skipped a question was not observed")
		default:
			c.Report(engine.Diagnostic{
				Cause: "not-listed", Summary: "The task passed a pending question over, and does not list it as voided.",
				LowConfidence: true, Path: "$.metadata.voided_input_requests",
			})
		}
	})},
}

// isAlreadyContinued reports whether an earlier task, other than a branch, continued the response that f
// continues.
func isAlreadyContinued(f *facts.TaskSubmission, history factstore.History) bool {
	return factstore.ContainsFact(history, func(other *facts.TaskSubmission) bool {
		return other.PreviousID == f.PreviousID && other.HasStartedTask() && !other.IsBranch && other.TaskID != f.TaskID && other.Precedes(f)
	})
}
