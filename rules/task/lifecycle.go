package task

import (
	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

var taskResponseShape = &engine.Rule{
	ID: "task-response-shape", Level: finding.Must, Blame: finding.Server, Spec: "tasks §3",
	Title: "Each Response is valid, with one of the five statuses",
	Explanation: "Typed clients reject a Response with a missing field, and a status such as `running` or `queued` makes a polling loop " +
		"stop early or never stop. Extra fields and unknown item types are allowed.",
	Fix:    "Return the Response object of the schema everywhere; a task that has not ended is `in_progress`.",
	Causes: sharedcheck.DescribeSchemaCauses(nil, "missing-field", "wrong-type", "wrong-value", "unknown-type", "not-json"),
	Hooks: []engine.Hook{
		engine.OnResponseObject(func(c *engine.Check, _ *engine.Exchange, response jsondoc.Value) {
			c.ReportMismatches("The Response", uhp.ResponseSchema.Validate(response))
		}),
		engine.OnSuccess(func(c *engine.Check, x *engine.Exchange, body jsondoc.Value) {
			c.ReportMismatches("The reply", x.Route.SuccessSchema.Validate(body))
		}, uhp.DeleteTask, uhp.ListInputItems),
		engine.OnEnd(func(c *engine.Check, x *engine.Exchange) {
			// transport-json reports other media types, and stream-content-type reports JSON in place of a stream.
			if engine.IsJSONMediaType(x.MediaType) && (x.Task == nil || !x.Task.IsStream) {
				sharedcheck.RequireJSON(c, x)
			}
		}, uhp.CreateTask, uhp.GetTask, uhp.CancelTask),
	},
}

var taskTerminalChanged = &engine.Rule{
	ID: "task-terminal-changed", Level: finding.Must, Blame: finding.Server, Spec: "lifecycle §3",
	Title: "A terminal status is permanent",
	Explanation: "Clients stop polling, bill and display results on the first terminal status that they receive. A read that was sent " +
		"before that status arrived may be stale, as may a stream. If a task has the status `cancelled` and then proves to be " +
		"running, the finding of the cancel rule replaces this one.",
	Fix: "Write the terminal status once, atomically, and let nothing overwrite it: not a late worker, a cancel or a stale replica.",
	Causes: map[string]string{
		"status-changed": "The status of a task changed after it was terminal.",
	},
	Hooks: []engine.Hook{engine.OnFact(func(c *engine.Check, f *facts.TaskObservation, history factstore.History) {
		if !f.Status.IsTerminal() && (f.IsStreamed || f.Source.Op == uhp.CreateTask) {
			return
		}
		task := facts.TaskHistory{History: history, TaskID: f.TaskID}
		before := task.FindTerminalBefore(f)
		if before != nil && f.Source.Op == uhp.CancelTask && facts.FindCancelCausingChange(before, f, history) == nil {
			return // cancel-idempotent evaluates this case
		}
		if before == nil && f.Status.IsTerminal() {
			// Two different terminal statuses conflict in either order.
			before = task.FindLatest(func(other *facts.TaskObservation) bool { return other != f && other.Status.IsTerminal() })
		}
		switch {
		case before == nil:
		case before.Status == f.Status:
			c.Pass()
		default:
			reportStatusChange(c, before, f, history)
		}
	})},
}

// reportStatusChange reports a change to or from cancelled as a provisional finding on the cancel request, so that
// a cancel rule can supersede it.
func reportStatusChange(c *engine.Check, before, after *facts.TaskObservation, history factstore.History) {
	diagnostic := sharedcheck.NewStatusChangeDiagnostic(before, after)
	if cancel := facts.FindCancelCausingChange(before, after, history); cancel != nil {
		c, diagnostic.Provisional = c.ForFact(cancel), true
		diagnostic.Fix = "Say `in_progress`, also in the cancel's reply, until the harness has stopped. Then write one terminal status, and let nothing overwrite it."
	}
	c.Report(diagnostic)
}
