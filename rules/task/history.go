package task

import (
	"net/http"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

var taskHistory = &engine.Rule{
	ID: "task-history", Level: finding.Must, Blame: finding.Server, Spec: "tasks §2.1", Since: uhp.Interaction, Capability: "input_history", RequiresCapability: true,
	Title: "Earlier messages are imported as a session's first, completed turns: all of them or none",
	Explanation: "A partial conversation silently misleads the agent. A server may import nothing if the history exceeds its limit, so " +
		"that case is not verified. A 413 for a request with earlier messages is a warning, because another limit may have " +
		"caused it.",
	Fix: "Check the bound first; then store every earlier turn as `completed` and `imported: true`, or run the task without any.",
	Causes: map[string]string{
		"not-completed":    "An imported turn has a status other than `completed`.",
		"not-first":        "An imported turn follows a turn that was not imported.",
		"partial":          "Only some of the earlier turns were imported.",
		"refused-for-size": "A task with earlier messages got 413.",
	},
	Hooks: []engine.Hook{
		sharedcheck.OnTaskDecision(func(c *engine.Check, x *engine.Exchange) {
			if x.Task.HistoryMessageCount > 0 && !x.Task.IsChained && x.GetStatus() == http.StatusRequestEntityTooLarge && x.GetErrorCode() != "file_too_large" {
				c.Warn("refused-for-size", "A task with %d earlier messages was refused as too large.", x.Task.HistoryMessageCount)
			}
		}),
		engine.OnSuccess(checkImportedTurns, uhp.ListTurns),
		engine.OnFact(func(c *engine.Check, f *facts.SessionRead, history factstore.History) {
			if !f.HasAllTurns {
				return
			}
			switch firstTask := factstore.FindLatest(history, func(t *facts.TaskSubmission) bool {
				return t.SessionID == f.SessionID && t.HistoryTurnCount > 0 && t.HasStartedTask() && !t.NamesSession && t.Precedes(f)
			}); {
			case firstTask == nil:
			case f.ImportedTurnCount == 0:
				c.MarkUnverified("no turns were imported, which is allowed if the history exceeds a server limit")
			case f.ImportedTurnCount < firstTask.HistoryTurnCount:
				c.Fail("partial", "The task brought %d earlier turns, of which the session has %d.", firstTask.HistoryTurnCount, f.ImportedTurnCount)
			default:
				c.Pass()
			}
		}),
	},
}

func checkImportedTurns(c *engine.Check, _ *engine.Exchange, body jsondoc.Value) {
	hasExecutedTurn := false
	for turn := range body.Get("turns").All() {
		switch status := turn.Get("status"); {
		case !turn.Get("imported").IsTrue():
			hasExecutedTurn = true
		case hasExecutedTurn:
			c.Report(engine.Diagnostic{Cause: "not-first", Summary: "An imported turn comes after one that ran.", Path: turn.GetPath()})
			return
		case status.GetKind() == jsondoc.String && !status.EqualsString(string(uhp.Completed)):
			c.Report(engine.Diagnostic{Cause: "not-completed", Summary: "An imported turn is not completed.", Path: status.GetPath(), Expected: string(uhp.Completed)})
			return
		}
	}
}
