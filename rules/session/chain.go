package session

import (
	"cmp"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

// A chainedTask is an accepted task with a previous_response_id, and the session and harness of that previous
// response.
type chainedTask struct {
	*facts.TaskSubmission
	// originSession and originHarness are empty if they are unknown.
	originSession, originHarness string
}

func onChainedTask(evaluate func(*engine.Check, chainedTask)) engine.Hook {
	return engine.OnFact(func(c *engine.Check, f *facts.TaskSubmission, history factstore.History) {
		if f.PreviousID == "" || !f.HasStartedTask() || f.IsAmbiguous {
			return
		}
		chained := chainedTask{TaskSubmission: f, originSession: facts.TaskHistory{History: history, TaskID: f.PreviousID}.GetSessionID()}
		// Use the harness of the earliest task, because a later task may itself have been accepted incorrectly.
		var earliest *facts.TaskSubmission
		for t := range factstore.SelectFacts[*facts.TaskSubmission](history) {
			isInOrigin := t.TaskID == f.PreviousID || chained.originSession != "" && t.SessionID == chained.originSession
			if harness := cmp.Or(t.ReportedHarnessID, t.RequestedHarnessID); isInOrigin && harness != "" && t.HasStartedTask() && t.TaskID != f.TaskID &&
				(earliest == nil || t.SentAt.Before(earliest.SentAt)) {
				earliest, chained.originHarness = t, harness
			}
		}
		evaluate(c, chained)
	})
}

func (s chainedTask) hasDifferentHarness() bool {
	return s.originHarness != "" && s.RequestedHarnessID != "" && s.RequestedHarnessID != s.originHarness
}

var sessionContinuity = &engine.Rule{
	ID: "session-continuity", Level: finding.Must, Blame: finding.Server, Spec: "sessions §1", Capability: "sessions",
	Title: "A continuation stays in its session and harness, and names the previous response",
	Explanation: "A continuation in a new session loses the conversation and the files, and the client gets no other indication of that. " +
		"Continuing an older response of the session is allowed, and `branch: true` correctly starts a new session.",
	Fix: "Look up the session of `previous_response_id`, run the task there with its harness, and echo the id in the Response.",
	Causes: map[string]string{
		"new-session":   "A continuation ran in a different session than the previous response.",
		"not-echoed":    "The Response does not have the `previous_response_id` of its request.",
		"other-harness": "A continuation ran on a different harness than its session.",
	},
	Hooks: []engine.Hook{
		sharedcheck.OnTaskResult(func(c *engine.Check, x *engine.Exchange, response jsondoc.Value) {
			echo := response.Get("previous_response_id")
			if t := x.Task; t.PreviousID != "" && !t.IsBranch && !t.HasInvalidBranch && !echo.EqualsString(t.PreviousID) &&
				(!echo.IsSet() || echo.GetKind() == jsondoc.String) {
				c.Report(engine.Diagnostic{
					Cause: "not-echoed", Summary: "The Response of a continuation does not name the response that it continues.",
					Path: "$.previous_response_id", Expected: t.PreviousID, Actual: cmp.Or(echo.GetText(), "nothing"),
				})
			}
		}),
		onChainedTask(func(c *engine.Check, s chainedTask) {
			switch {
			case s.IsBranch || s.hasDifferentHarness():
			case s.originSession == "" || s.SessionID == "":
				c.MarkUnverified("the session of the task, or of the previous response, was not observed")
			case s.SessionID != s.originSession:
				c.Report(engine.Diagnostic{
					Cause: "new-session", Summary: "A continuation ran in another session than the response that it continues.",
					Path: "$.metadata.session_id", Expected: s.originSession, Actual: s.SessionID,
				})
			case s.ReportedHarnessID != "" && s.originHarness != "" && s.ReportedHarnessID != s.originHarness:
				c.Report(engine.Diagnostic{
					Cause: "other-harness", Summary: "A continuation ran on another harness than its session's.",
					Path: "$.metadata.harness_id", Expected: s.originHarness, Actual: s.ReportedHarnessID,
				})
			default:
				c.Pass()
			}
		}),
	},
}

var sessionHarnessMismatch = &engine.Rule{
	ID: "session-harness-mismatch", Level: finding.Must, Blame: finding.Server, Spec: "lifecycle §4", Capability: "sessions",
	Title: "A continuation that names a different harness is rejected",
	Explanation: "If the task is accepted, either the agent or the conversation is not the one that the client expects. Only `chrn_` ids " +
		"are compared, because other names may be aliases.",
	Fix: "Compare `metadata.harness_id` with the session's harness, and refuse a difference with 409 `harness_mismatch`.",
	Causes: map[string]string{
		"accepted": "A continuation that names a different harness than its session was accepted.",
	},
	Hooks: []engine.Hook{
		sharedcheck.PassOnErrorCode("harness_mismatch"),
		onChainedTask(func(c *engine.Check, s chainedTask) {
			if s.hasDifferentHarness() && !s.IsBranch {
				c.Report(engine.Diagnostic{
					Cause: "accepted", Summary: "A task named another harness than its session's, and was accepted.",
					Path: "$.metadata.harness_id", Expected: s.originHarness, Actual: s.RequestedHarnessID,
				})
			}
		}),
	},
}

var sessionBranch = &engine.Rule{
	ID: "session-branch", Level: finding.Must, Blame: finding.Server, Spec: "sessions §1.1", Since: uhp.Interaction, Capability: "session_branching", RequiresCapability: true,
	Title: "A branch gets a new session, which names its origin",
	Explanation: "A branch that runs in the original session modifies the conversation that the client intended to preserve. The first " +
		"Response of the branch, and no later one, has the id of the origin response in `metadata.branched_from`. The session " +
		"has that id in `branched_from.response_id`, with the origin's `session_id`.",
	Fix: "For `branch: true`, copy the session as of the named response, run the task in the copy, and record `branched_from` there.",
	Causes: map[string]string{
		"no-origin":         "The first Response of a branch lacks the origin's id in `metadata.branched_from`.",
		"no-session-origin": "The session of a branch does not identify its origin in `branched_from`.",
		"origin-repeated":   "A Response that is not the first of a branch has `metadata.branched_from`.",
		"same-session":      "A branch ran in the session of its origin.",
	},
	Hooks: []engine.Hook{
		sharedcheck.OnTaskResult(func(c *engine.Check, x *engine.Exchange, response jsondoc.Value) {
			if t := x.Task; t.IsChained && !t.IsBranch && !t.HasInvalidBranch && response.Get("metadata").Get("branched_from").IsSet() {
				c.Report(engine.Diagnostic{Cause: "origin-repeated", Summary: "A Response that is not the first of a branch has branched_from.", Path: "$.metadata.branched_from"})
			}
		}),
		onChainedTask(func(c *engine.Check, s chainedTask) {
			switch {
			case !s.IsBranch:
			case s.originSession != "" && s.SessionID == s.originSession:
				c.Fail("same-session", "A branch ran in the session that it was to leave.")
			case s.IsFinal && !s.NamesOrigin:
				c.Report(engine.Diagnostic{
					Cause: "no-origin", Summary: "The first Response of a branch does not give the id of the response that it branched from.",
					Path: "$.metadata.branched_from", Expected: s.PreviousID,
				})
			case s.originSession == "" || s.SessionID == "" || !s.NamesOrigin:
				c.MarkUnverified("the end of the branch, or the session of its origin, was not observed")
			default:
				c.Pass()
			}
		}),
		engine.OnFact(func(c *engine.Check, f *facts.SessionRead, history factstore.History) {
			branch := factstore.FindLatest(history, func(t *facts.TaskSubmission) bool {
				return t.SessionID == f.SessionID && t.IsBranch && t.NamesOrigin && t.Precedes(f)
			})
			switch {
			case f.Source.Op != uhp.GetSession || branch == nil:
			case f.OriginID == branch.PreviousID:
				c.Pass()
			default:
				c.Report(engine.Diagnostic{
					Cause: "no-session-origin", Summary: "The session of a branch does not name its origin.",
					Path: "$.branched_from", Expected: "an object with session_id, and response_id " + branch.PreviousID,
				})
			}
		}),
	},
}

var sessionBranchRefusal = &engine.Rule{
	ID: "session-branch-refusal", Level: finding.Must, Blame: finding.Server, Spec: "sessions §1.1", Since: uhp.Interaction, Capability: "session_branching", RequiresCapability: true,
	Title: "An invalid branch request is rejected",
	Explanation: "The files of a running task cannot be copied consistently, and a malformed branch would run as a different kind of " +
		"task. The origin counts as running if it is observed running 2 s after the branch was accepted.",
	Fix: "Refuse a running origin with 409 `branch_unavailable`; refuse a `branch` that is not a boolean, is unchained or comes with an answer with 400 `invalid_input`.",
	Causes: map[string]string{
		"not-boolean":    "A task whose `branch` is not a boolean was accepted.",
		"origin-running": "A branch from a running task was accepted.",
		"unchained":      "A branch without `previous_response_id` was accepted.",
		"with-answer":    "A branch that also answers a question was accepted.",
	},
	Hooks: []engine.Hook{
		sharedcheck.PassOnErrorCode("branch_unavailable"),
		sharedcheck.OnTaskDecision(func(c *engine.Check, x *engine.Exchange) {
			switch t := x.Task; {
			case t.HasInvalidBranch:
				sharedcheck.RequireErrorCode(c, x.GetErrorCode(), "invalid_input", "not-boolean", "A task whose branch is not a boolean")
			case t.IsBranch && !t.IsChained:
				sharedcheck.RequireErrorCode(c, x.GetErrorCode(), "invalid_input", "unchained", "A branch without previous_response_id")
			case t.IsBranch && t.AnswerCount > 0:
				sharedcheck.RequireErrorCode(c, x.GetErrorCode(), "invalid_input", "with-answer", "A branch that also answers a question")
			}
		}),
		onOverlap(func(c *engine.Check, running *facts.TaskObservation, later *facts.TaskSubmission, _ factstore.History) {
			if later.IsBranch && later.PreviousID == running.TaskID {
				c.ForFact(later).Fail("origin-running", "A branch from a task that was still running was accepted.")
			}
		}),
	},
}
