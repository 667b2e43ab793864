package task

import (
	"slices"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

// getInterruptionDetail returns the error.detail or incomplete_details object whose reason is interrupted, if
// there is one.
func getInterruptionDetail(response jsondoc.Value) jsondoc.Value {
	for _, detail := range [...]jsondoc.Value{response.Get("error").Get("detail"), response.Get("incomplete_details")} {
		if detail.Get("reason").EqualsString(reasonInterrupted) {
			return detail
		}
	}
	return jsondoc.Value{}
}

var taskInterrupted = &engine.Rule{
	ID: "task-interrupted", Level: finding.Must, Blame: finding.Server, Spec: "tasks §3.3", Since: uhp.Interaction, Capability: "resume", RequiresCapability: true,
	Title: "An interrupted task reports its workspace state and whether effects may repeat",
	Explanation: "A client uses `workspace` and `effects_may_repeat` to decide whether it can safely resume without user confirmation. " +
		"Only a failed task whose error has the reason `interrupted` needs them.",
	Fix: "Add `workspace` (`kept`, `checkpoint` or `lost`) and `effects_may_repeat` to `error.detail`; the latter is true unless no step was running.",
	Causes: map[string]string{
		"no-effects":   "`error.detail.effects_may_repeat` is absent or not a boolean.",
		"no-workspace": "`error.detail.workspace` is not `kept`, `checkpoint` or `lost`.",
	},
	Hooks: []engine.Hook{onTerminalResponse(func(c *engine.Check, response jsondoc.Value, status uhp.Status) {
		if status != uhp.Failed {
			return
		}
		switch detail := getInterruptionDetail(response); {
		case !detail.Exists():
		case !slices.ContainsFunc([]string{"kept", "checkpoint", "lost"}, detail.Get("workspace").EqualsString):
			c.Report(engine.Diagnostic{
				Cause: "no-workspace", Summary: "An interrupted task does not say what became of its workspace.",
				Path: "$.error.detail.workspace", Expected: "one of kept, checkpoint, lost",
			})
		case detail.Get("effects_may_repeat").GetKind() != jsondoc.Bool:
			c.Report(engine.Diagnostic{
				Cause: "no-effects", Summary: "An interrupted task does not say whether its last step may run again.",
				Path: "$.error.detail.effects_may_repeat", Expected: "a boolean",
			})
		default:
			c.Pass()
		}
	})},
}

var taskResume = &engine.Rule{
	ID: "task-resume", Level: finding.Must, Blame: finding.Server, Spec: "tasks §3.3", Since: uhp.Interaction, Capability: "resume", RequiresCapability: true,
	Title: "A resume is accepted once, as the only input item, and only for an interrupted task",
	Explanation: "Resuming twice, or resuming a finished task, repeats its side effects. A retry with the same key is allowed. A " +
		"rejection is never reported, because an unobserved request may have resumed the task.",
	Fix: "Refuse a resume that is unchained or not the only item with 400 `invalid_input`, and one with nothing to resume with 409 `resume_not_pending`.",
	Causes: map[string]string{
		"not-alone":       "A resume with other input items was accepted.",
		"not-interrupted": "A resume of a task that was not interrupted was accepted.",
		"unchained":       "A resume without `previous_response_id` was accepted.",
		"used-up":         "A resume of a task that was already resumed or continued was accepted.",
	},
	Hooks: []engine.Hook{
		sharedcheck.OnTaskDecision(func(c *engine.Check, x *engine.Exchange) {
			switch t := x.Task; {
			case t.ResumeCount == 0:
			case !t.IsChained:
				sharedcheck.RequireErrorCode(c, x.GetErrorCode(), "invalid_input", "unchained", "A resume without previous_response_id")
			case t.ItemCount > 1:
				sharedcheck.RequireErrorCode(c, x.GetErrorCode(), "invalid_input", "not-alone", "A resume with other input beside it")
			}
		}),
		engine.OnFact(func(c *engine.Check, f *facts.TaskSubmission, history factstore.History) {
			if !f.IsResume || f.PreviousID == "" || f.IsRetry || f.IsBranch {
				return
			}
			switch state := findStopState(f, history); {
			case state == nil:
				c.MarkUnverified("the end of the resumed response was not observed")
			case !state.IsInterrupted:
				sharedcheck.RequireErrorCode(c, f.Code, "resume_not_pending", "not-interrupted", "A resume of a task that was not interrupted")
			case isAlreadyContinued(f, history):
				sharedcheck.RequireErrorCode(c, f.Code, "resume_not_pending", "used-up", "A resume of a task that was already resumed or passed over")
			case f.HasStartedTask():
				c.Pass()
			default:
				c.MarkUnverified("an unobserved request may have resumed the task")
			}
		}),
	},
}

var taskResumeUnsupported = &engine.Rule{
	ID: "task-resume-unsupported", Level: finding.Should, Blame: finding.Server, Spec: "tasks §3.3", Since: uhp.Interaction,
	Title: "A server that cannot resume rejects a resume item",
	Explanation: "If the request is treated as a normal task, the agent starts without input while the client expects the interrupted " +
		"work to continue. The rule requires a discovery document that does not declare `resume`.",
	Fix: "Refuse an input item of the type `resume` with 400 `invalid_input`.",
	Causes: map[string]string{
		"accepted": "A resume item was accepted, although discovery does not declare `resume`.",
	},
	Hooks: []engine.Hook{sharedcheck.OnTaskDecision(func(c *engine.Check, x *engine.Exchange) {
		if x.Task.ResumeCount == 0 {
			return
		}
		if d := c.GetDiscovery(); d == nil {
			c.MarkUnverified("no discovery document was seen")
		} else if !d.HasCapability("resume") {
			sharedcheck.RequireErrorCode(c, x.GetErrorCode(), "invalid_input", "accepted", "A resume item, which the server does not support,")
		}
	})},
}
